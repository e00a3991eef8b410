import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { LjprofError } from '@ljprof/base';
import { type Gathered, orAbort } from '@ljprof/read';
import { reasonOf, systemCode } from '../input/system-error';
import type { ReadOptions } from '../reading/read-profile';
import type { Inputs } from './inputs';
import { runJob } from './job';
import { Queue } from './queue';

export interface WorkerTask {
  readonly files: Inputs['files'];
  readonly queueMemory: SharedArrayBuffer;
  readonly options: ReadOptions;
}

export type WorkerMessage = { readonly bytes: number } | { readonly result: Gathered };

/** Each job holds a dump's symbols and live heap, so a large machine should not start one a core. */
const MOST_JOBS_BY_DEFAULT = 8;

/**
 * A thread warms up by itself, on the cores that also compile for this one. It repays that only where
 * there are this many bytes, or where half of them are left after this long.
 */
const BYTES_WORTH_THREADS = 128 * 2 ** 20;
const PATIENCE_MS = 700;

function workerError(cause: unknown): LjprofError {
  const isFull = systemCode(cause) === 'ERR_WORKER_OUT_OF_MEMORY';
  const message = `a worker thread failed: ${reasonOf(cause)}; try --jobs 1`;
  return new LjprofError(isFull ? 'over-limit' : 'read-failed', message, { cause });
}

/** Neither a signal nor a function can be copied to another thread. */
function portable(options: ReadOptions): ReadOptions {
  return { ...options, signal: undefined, onProgress: undefined };
}

/**
 * Runs up to `jobs` jobs, the first on this thread. Each input that comes before a failed one has an outcome.
 */
export async function runJobs(
  inputs: Inputs,
  options: ReadOptions,
  jobs = Math.min(availableParallelism(), MOST_JOBS_BY_DEFAULT),
): Promise<Gathered[]> {
  const { local, files, totalBytes } = inputs;
  const useful = Math.min(jobs, files.length + Math.min(local.length, 1));
  const failed = new AbortController();
  const signal = AbortSignal.any([failed.signal, ...(options.signal ? [options.signal] : [])]);
  const queue = new Queue(files.length);
  const results: Gathered[] = [];
  let onResult = (): void => undefined;
  let bytesRead = 0;
  const workers: Worker[] = [];
  const patienceEnd = Date.now() + PATIENCE_MS;
  const onBytes = (count: number): void => {
    bytesRead += count;
    if (signal.aborted) return;
    if (Date.now() > patienceEnd && bytesRead < (totalBytes ?? 0) / 2) startWorkers();
    options.onProgress?.({ bytesRead, totalBytes });
  };

  function startWorker(): Worker {
    const workerData: WorkerTask = { files, queueMemory: queue.memory, options: portable(options) };
    // The program's own flags, such as --input-type, are not for this file.
    return new Worker(join(__dirname, 'worker.js'), { workerData, execArgv: [] })
      .on('error', (error) => failed.abort(workerError(error)))
      .on('message', (message: WorkerMessage) => {
        try {
          if ('bytes' in message) return onBytes(message.bytes);
          results.push(message.result);
          onResult();
        } catch (error) {
          failed.abort(error);
        }
      });
  }

  function startWorkers(): void {
    while (workers.length < useful - 1) workers.push(startWorker());
  }

  try {
    if ((totalBytes ?? Infinity) >= BYTES_WORTH_THREADS) startWorkers();
    results.push(await runJob({ queue, files, local, options: { ...options, signal }, onBytes }));
    const { taken } = queue;
    const reported = (): number =>
      results.flatMap(({ outcomes }) => outcomes).filter(({ index }) => index < taken).length;
    while (reported() < local.length + taken) {
      await orAbort(new Promise<void>((resolve) => (onResult = resolve)), signal);
    }
    signal.throwIfAborted();
    return results;
  } finally {
    queue.stop();
    // Not awaited: a worker that waits on an idle pipe would hold up the answer.
    for (const worker of workers) void worker.removeAllListeners('message').terminate();
  }
}
