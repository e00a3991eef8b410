// Keeps one server recorded, and connects again whenever that has ended.

import { LjprofError, type Warning } from '@ljprof/base';
import { orAbort } from '@ljprof/read';
import {
  type Address,
  greet,
  LoginRefused,
  Session,
  type Status,
  streamSamples,
  Wire,
} from '@ljprof/remote';
import { loginOf, STOPPING_SECONDS } from '../record/record-server';
import { RunningSources } from '../record/running-sources';
import { type SamplesStretch, StretchCutter } from '../record/stretches';
import { DEFAULT_EVERY, type WatchOptions } from './options';
import { RequestCounts } from './request-counts';
import { Retries } from './retries';

const SILENT_MS = 5000;
/** A recording that has lasted this long was no failed try, so the waits start again from the shortest. */
const SOUND_MS = 10_000;

const BACKLOG = 'its samples were not fetched in time, and filled the room for them in the server';
const ENDINGS: ReadonlyMap<string | undefined, string> = new Map([
  ['gave-way', "another recording has taken the server's one profiling timer"],
  ['replaced', 'someone else stopped or replaced the profiler'],
  ['killed', 'the sampler was killed'],
  ['silence', 'the server heard nothing from ljprof for too long'],
  ['exit', 'the server has ended'],
  ['size', BACKLOG],
  ['disk', BACKLOG],
  ['backlog', BACKLOG],
]);

/** A window as it comes from a server. */
export interface RawWindow {
  readonly stretch: SamplesStretch;
  readonly status: Status;
  readonly sources: RunningSources;
  readonly requests?: number;
}

export interface FollowOptions extends WatchOptions {
  readonly signal: AbortSignal;
  readonly onWarning: (warning: Warning) => void;
}

export class ServerFollower {
  private readonly retries = new Retries();
  /** When samples last came, by `performance.now()`. */
  private lastHeard?: number;
  private fallback?: string;

  constructor(
    private readonly address: Address,
    private readonly options: FollowOptions,
    private readonly keep: (window: RawWindow) => Promise<void>,
  ) {}

  /** Runs until the signal. It rejects only if the server has never accepted the login. */
  async run(): Promise<void> {
    const { address, options, retries } = this;
    while (!options.signal.aborted) {
      const start = performance.now();
      const reason = await this.connect().catch((error: unknown) => {
        if (error === options.signal.reason) return undefined;
        if (error instanceof LoginRefused && this.lastHeard === undefined) throw error;
        if (!(error instanceof LjprofError)) throw error;
        return error.message.replace(`${address.label}: `, '');
      });
      if (options.signal.aborted || reason === undefined) return;
      if ((this.lastHeard ?? 0) - start > SOUND_MS) retries.succeed();
      if (retries.fail(reason) || (this.lastHeard ?? 0) > start)
        this.warn('not-recorded', `${reason}; trying again`);
      await retries.wait(options.signal);
    }
  }

  private warn(code: string, message: string): void {
    this.options.onWarning({ code, message, source: this.address.label });
  }

  /** Gives the reason why the recording has ended. */
  private async connect(): Promise<string> {
    const { address, options } = this;
    const wire = Wire.connect(address);
    const hurry = (): void => wire.hurry(STOPPING_SECONDS);
    options.signal.addEventListener('abort', hurry);
    try {
      const greeted = greet(wire, () => loginOf(address, options));
      const session = new Session(await orAbort(greeted, options.signal), address.label);
      return await this.record(session, wire).finally(() => {
        hurry();
        return session.close();
      });
    } finally {
      options.signal.removeEventListener('abort', hurry);
      wire.close();
    }
  }

  private announce({ fallback }: Status): void {
    const gap = this.lastHeard && ((performance.now() - this.lastHeard) / 1000).toFixed(1);
    if (this.retries.isFailing)
      this.warn('resumed', gap ? `recording again, after a gap of ${gap} s` : 'recording');
    if (fallback && fallback !== this.fallback)
      this.warn(
        'in-process',
        `${fallback}. So the samples are from jit.profile, which pauses for any other recording`,
      );
    this.fallback = fallback;
  }

  private async record(session: Session, wire: Wire): Promise<string> {
    const { every = DEFAULT_EVERY, interval, signal, ...options } = this.options;
    const stream = streamSamples(session, wire, {
      mode: 'cpu',
      every: Math.round(1000 * every),
      gives_way: true,
      interval,
      in_process: options.inProcess,
      sources: options.sources,
      full_source: options.fullSource,
      signal,
    });
    const cutter = new StretchCutter(session.label);
    const requests = new RequestCounts();
    let known: Pick<RawWindow, 'status' | 'sources'> | undefined;
    let wasSilent = false;
    const keep = async (stretch: SamplesStretch | undefined, until: number): Promise<void> => {
      if (known && stretch && stretch.to > stretch.from)
        await this.keep({ ...known, stretch, requests: requests.takeUntil(until) });
    };

    try {
      for await (const { status, piece, silence } of stream) {
        if (!known) this.announce(status);
        known = { status, sources: known?.sources ?? sourcesOf(session, status) };
        if (silence === 0) requests.add(status.elapsed, status.requests);
        if (silence === 0 || piece.length > 0) this.lastHeard = performance.now();
        if (silence >= SILENT_MS && !wasSilent)
          this.warn('silent', 'the server does not answer, so its thread may be stuck');
        if (silence === 0 && wasSilent) this.warn('resumed', 'the server answers again');
        wasSilent = silence >= SILENT_MS;
        for (const stretch of cutter.push(piece)) await keep(stretch, stretch.to);
      }
    } catch (error) {
      const rest = error instanceof LjprofError ? cutter.finish() : undefined;
      await keep(rest && { ...rest, stoppedBy: signal.aborted ? 'request' : 'link' }, Infinity);
      throw error;
    }
    const rest = cutter.finish();
    const reason = known?.status.reason;
    await keep(rest && { ...rest, stoppedBy: rest.stoppedBy ?? reason }, Infinity);
    return ENDINGS.get(reason) ?? `the recording ended (${reason})`;
  }
}

/** The sampler sends the files by itself. */
function sourcesOf(session: Session, { engine }: Status): RunningSources {
  if (engine === 'sampler') return new RunningSources();
  return new RunningSources((file) => session.source(file).catch(() => undefined));
}
