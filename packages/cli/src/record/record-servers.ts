import { LjprofError, printable } from '@ljprof/base';
import { recordServer, type ServerOptions, writeRecording } from '@ljprof/node';
import type { Address } from '@ljprof/remote';
import { note, warn } from '../terminal/messages';
import { ProgressLine } from './progress-line';
import { askPassword, askYesOrNo, canAsk } from './questions';

const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** The first interrupt ends the recording, and the next the process. */
async function untilInterrupt<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const release = (): void => INTERRUPTS.forEach((signal) => process.off(signal, stop));
  function stop(): void {
    release();
    controller.abort(new LjprofError('record-failed', 'stopped before anything was recorded'));
  }
  for (const signal of INTERRUPTS) process.on(signal, stop);
  return work(controller.signal).finally(release);
}

function interactive(): Pick<ServerOptions, 'password' | 'confirm'> {
  if (!canAsk()) return {};
  let answer: Promise<boolean> | undefined;
  return {
    password: (user, address) => askPassword(printable(user), address),
    confirm: (risk) => (answer ??= askYesOrNo(`${risk}. Record all the same?`)),
  };
}

/** Records all the servers at once, and gives the files that were written. One that fails is left out. */
export async function recordServers(
  addresses: readonly Address[],
  paths: readonly string[],
  options: ServerOptions & { readonly strict?: boolean },
): Promise<string[]> {
  const line = new ProgressLine();
  const asking = interactive();
  const password = process.env.LJPROF_PASSWORD ?? asking.password;
  const outcomes = await untilInterrupt((signal) =>
    Promise.allSettled(
      addresses.map((address, server) => {
        const output = paths[server];
        const onProgress: ServerOptions['onProgress'] = (progress) => line.update(server, progress);
        const all = { ...options, ...asking, password, output, signal, onProgress };
        return recordServer(address, all, async (archive, warnings) => {
          await writeRecording(archive, output);
          return warnings;
        });
      }),
    ),
  );
  line.clear();

  const written = paths.filter((_, server) => outcomes[server].status === 'fulfilled');
  const failures = outcomes.flatMap((each) => (each.status === 'rejected' ? [each.reason] : []));
  const bug = failures.find((error) => !(error instanceof LjprofError));
  const fatal = bug ?? (written.length === 0 || options.strict ? failures.pop() : undefined);
  for (const error of failures)
    if (error !== bug) warn({ message: `not recorded: ${error.message}` });
  for (const each of outcomes) if (each.status === 'fulfilled') each.value.forEach(warn);
  for (const path of written) note(`wrote ${printable(path)}`);
  if (fatal) throw fatal;
  return written;
}
