// The sampler as a child of this process. `sampler/main.lua` describes what the two say to each other.

import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Duplex, Readable } from 'node:stream';
import { type LuaValue, samplerScript } from '@ljprof/agent';
import { ensurePrintable } from '@ljprof/base';
import { reasonOf } from '../input/system-error';
import type { Interpreter } from './interpreters';

export interface Sampler {
  /** Of the recorded process. */
  readonly pid: number;
  readonly samples: Readable;
  /** Asks it to end the recording. */
  stop(): void;
  /** Kills it, if it has not ended. */
  close(): void;
  /** What follows the next line that starts with a word; undefined if the sampler ends first. */
  hear(word: string): Promise<string | undefined>;
}

export interface NoSampler {
  /** Whether another way of recording might work. */
  readonly isDenied: boolean;
  readonly message: string;
}

export async function startSampler(
  { path, uid, gid }: Interpreter,
  options: Readonly<Record<string, LuaValue>>,
): Promise<Sampler | NoSampler> {
  const streams = options.program ? [0, 1, 2] : [];
  // With our environment, Tarantool 3 might start as an instance of a cluster.
  const env = { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH };
  const child = spawn(path, ['-'], {
    argv0: 'ljprof-sampler',
    uid,
    gid,
    env,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe', ...streams],
  });
  const failure = await new Promise<Error | undefined>((resolve) =>
    child.on('spawn', resolve).on('error', resolve),
  );
  if (failure)
    return { isDenied: true, message: `the sampler did not start: ${reasonOf(failure)}` };

  const [input, samples, errors, socket] = child.stdio as unknown as Duplex[];
  let complaint = '';
  errors.on('data', (text: Buffer) => (complaint = (complaint + text.toString()).slice(0, 500)));
  for (const stream of [input, socket]) stream.on('error', () => undefined);
  const reader = createInterface({ input: socket }).on('error', () => undefined);
  const lines = reader[Symbol.asyncIterator]();
  async function hear(...words: string[]): Promise<string[]> {
    for (;;) {
      const line = await lines.next().catch(() => ({ done: true, value: '' }));
      const [word, ...rest] = String(line.value).split(' ');
      if (line.done) return [];
      if (words.includes(word)) return [word, ensurePrintable(rest.join(' '))];
    }
  }
  // Node would discard what nobody has read by the time that the child ends.
  samples.on('readable', () => undefined);

  input.end(samplerScript(options));
  socket.write('go\n');
  const [word, said] = await hear('ready', 'denied', 'failed');
  if (word !== 'ready') {
    samples.destroy();
    const why = ensurePrintable(complaint.trim().split('\n')[0]) || 'it was killed';
    return { isDenied: word !== 'failed', message: said ?? `the sampler did not start: ${why}` };
  }
  return {
    pid: Number(said),
    samples,
    stop: () => void socket.write('stop\n'),
    close: () => void child.kill('SIGKILL'),
    hear: async (wanted) => (await hear(wanted))[1],
  };
}
