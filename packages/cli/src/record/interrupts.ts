import { LjprofError } from '@ljprof/base';

const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** The first interrupt ends the recording, and the next the process. */
export async function untilInterrupt<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const release = (): void => INTERRUPTS.forEach((signal) => process.off(signal, stop));
  function stop(): void {
    release();
    controller.abort(new LjprofError('record-failed', 'stopped before anything was recorded'));
  }
  for (const signal of INTERRUPTS) process.on(signal, stop);
  return work(controller.signal).finally(release);
}
