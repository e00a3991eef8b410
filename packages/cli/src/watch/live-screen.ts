// Redraws a terminal with the last seconds of some servers.

import { ensurePrintable, type Warning } from '@ljprof/base';
import { liveTable, loadOf, type ServerRow } from '@ljprof/formats';
import { DEFAULT_EVERY, watchProfiles, type WatchOptions } from '@ljprof/node';
import { formatLocalTime, type Profile, ProfileMerger } from '@ljprof/profile';
import { parseAddress } from '@ljprof/remote';
import { usageError } from '../call/command';
import { warn } from '../terminal/messages';
import { styleOf } from '../terminal/terminal';

const REFRESH_SECONDS = 1;
/** The table holds a profile for each second that it covers. */
const MOST_SECONDS = 300;
/** Drawing takes at most about this share of the time, however many servers there are. */
const DRAWING_SHARE = 0.2;
const [HOME, CLEAR_LINE_END, CLEAR_BELOW] = ['\x1b[H', '\x1b[K', '\x1b[J'];
/** Lines are cut at the edge while a frame is drawn, since one that wrapped would push the top off the screen. */
const [NO_WRAP, WRAP] = ['\x1b[?7l', '\x1b[?7h'];

interface Server {
  windows: { readonly profile: Profile; readonly arrival: number }[];
  trouble?: string;
}

function sumOf([first, ...others]: readonly Profile[]): Profile | undefined {
  if (others.length === 0) return first;
  const merger = new ProfileMerger(first);
  for (const profile of others) merger.add(profile);
  return merger.finish();
}

class LiveScreen {
  private readonly servers: ReadonlyMap<string, Server>;
  private readonly notices = new Map<string, Warning>();
  private isStarted = false;

  constructor(
    labels: readonly string[],
    private readonly seconds: number,
    private readonly top?: number,
  ) {
    this.servers = new Map(labels.map((label) => [label, { windows: [] }]));
  }

  add(label: string, profile: Profile): void {
    this.isStarted = true;
    this.servers.get(label)?.windows.push({ profile, arrival: performance.now() });
  }

  note(warning: Warning): void {
    const { code, source = '', message } = warning;
    const server = this.servers.get(source);
    if (server && code !== 'in-process') server.trouble = code === 'resumed' ? undefined : message;
    else this.notices.set(`${source}${code}`, warning);
    // Before the first frame, so that a question for a password is not drawn over.
    if (!this.isStarted && code !== 'resumed') warn(warning);
  }

  draw(): void {
    if (!this.isStarted) return;
    const { stdout } = process;
    const style = styleOf(stdout);
    const since = performance.now() - 1000 * this.seconds;
    const profiles: Profile[] = [];
    const rows = Array.from(this.servers, ([name, server]): ServerRow => {
      // The latest window stays until the next is overdue.
      const isLatest = (at: number): boolean => at === server.windows.length - 1;
      server.windows = server.windows.filter(
        ({ arrival }, at) => arrival > since - (isLatest(at) ? 1000 * REFRESH_SECONDS : 0),
      );
      const recent = server.windows.map(({ profile }) => profile);
      profiles.push(...recent);
      return { name, trouble: server.trouble, ...(recent.length > 0 && { load: loadOf(recent) }) };
    });
    const heading = [
      `${style.bold(formatLocalTime(Date.now()))}  the last ${this.seconds} s  ${style.dim('Ctrl-C ends it')}`,
      ...[...this.notices.values()]
        .slice(0, 2)
        .map(({ source, message }) =>
          style.yellow(ensurePrintable(source ? `${source}: ${message}` : message)),
        ),
      '',
    ];
    const height = (stdout.rows || 24) - 1;
    const table = liveTable(
      rows,
      sumOf(profiles),
      { height: height - heading.length, top: this.top },
      style,
    );
    const lines = [...heading, ...table.trimEnd().split('\n')].slice(0, height);
    stdout.write(
      NO_WRAP +
        HOME +
        lines.map((line) => `${CLEAR_LINE_END}${line}\n`).join('') +
        CLEAR_BELOW +
        WRAP,
    );
  }
}

/** The last frame stays on the screen, to be copied from. */
export async function showLive(
  addresses: readonly string[],
  { every: seconds = DEFAULT_EVERY, ...options }: WatchOptions,
  top?: number,
): Promise<void> {
  if (seconds > MOST_SECONDS)
    throw usageError(`the live table covers at most ${MOST_SECONDS} seconds`);
  const screen = new LiveScreen(
    addresses.map((each) => parseAddress(each).label),
    seconds,
    top,
  );
  const every = Math.min(seconds, Math.max(REFRESH_SECONDS, (options.interval ?? 0) / 1000));
  let timer: NodeJS.Timeout | undefined;
  function redraw(): void {
    const start = performance.now();
    screen.draw();
    timer = setTimeout(
      redraw,
      Math.max(1000 * REFRESH_SECONDS, (performance.now() - start) / DRAWING_SHARE),
    );
  }
  // A terminal that has gone sends SIGHUP, which ends the watch.
  process.stdout.on('error', () => undefined);
  try {
    const onWarning = (warning: Warning): void => screen.note(warning);
    for await (const { address, profile } of watchProfiles(addresses, {
      ...options,
      every,
      onWarning,
    })) {
      screen.add(address, profile);
      if (timer) continue;
      // What the terminal showed goes to its history, and is not drawn over.
      process.stdout.write('\n'.repeat(process.stdout.rows || 0));
      redraw();
    }
  } finally {
    clearTimeout(timer);
  }
}
