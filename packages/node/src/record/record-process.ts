// Records a process of this machine, or a program from its start to its end.

import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { basename } from 'node:path';
import { printable, type Warning } from '@ljprof/base';
import { recordFailure } from '@ljprof/remote';
import { fetchSources } from './fetch-sources';
import {
  findProgram,
  type Interpreter,
  interpretersFor,
  isInterpreter,
  ownInterpreters,
} from './interpreters';
import { launchWithAgent } from './launch-with-agent';
import {
  DEFAULTS,
  NO_LIMIT_SECONDS,
  type ProcessTarget,
  type RecordOptions,
  type TargetOptions,
} from './options';
import { type NoSampler, type Sampler, startSampler } from './sampler';
import { SourceLines } from './source-lines';
import type { Spool } from './spool';
import type { Take } from './take';

const PROGRESS_MS = 250;
/** A sampler that has not stopped by then is suspended. */
const STOP_MS = 3000;
/** A terminal's Ctrl-C reaches a launched program too, and it gets this long to act on that. */
const INTERRUPT_MS = 1000;

type Keep = (piece: Uint8Array) => Promise<void>;

function labelOf(target: ProcessTarget): string {
  return 'pid' in target ? `process ${target.pid}` : printable(basename(target.command[0]));
}

async function firstSampler(
  interpreters: readonly Interpreter[],
  script: Parameters<typeof startSampler>[1],
): Promise<Sampler | NoSampler> {
  if (process.platform !== 'linux' || process.arch !== 'x64')
    return { isDenied: true, message: 'the sampler runs only on Linux on x86-64' };
  let first: NoSampler | undefined;
  for (const interpreter of interpreters) {
    const sampler = await startSampler(interpreter, script);
    if ('pid' in sampler || !sampler.isDenied) return sampler;
    first ??= sampler;
  }
  return (
    first ?? {
      isDenied: true,
      message: 'the sampler needs a tarantool or a luajit in the path to run in',
    }
  );
}

/** Takes the samples to their end, and for a launched program says how that ended. */
async function follow(
  sampler: Sampler,
  target: ProcessTarget,
  seconds: number,
  { signal, onProgress }: RecordOptions,
  keep: Keep,
): Promise<string | undefined> {
  const start = performance.now();
  const timers: NodeJS.Timeout[] = [];
  let bytes = 0;
  function report(isOver = false): void {
    const elapsed = performance.now() - start;
    const left = isOver
      ? 0
      : seconds < NO_LIMIT_SECONDS
        ? Math.max(0, 1000 * seconds - elapsed)
        : Infinity;
    onProgress?.({ address: labelOf(target), elapsed, left, bytes, fetchedBytes: bytes });
  }
  function endProgram(): void {
    if (existsSync(`/proc/${sampler.pid}`)) process.kill(sampler.pid, 'SIGTERM');
  }
  function stop(): void {
    sampler.stop();
    timers.push(
      'pid' in target ? setTimeout(sampler.close, STOP_MS) : setTimeout(endProgram, INTERRUPT_MS),
    );
  }

  const progress = setInterval(report, PROGRESS_MS);
  timers.push(progress);
  if ('pid' in target && seconds < NO_LIMIT_SECONDS)
    timers.push(setTimeout(stop, 1000 * seconds + STOP_MS));
  signal?.addEventListener('abort', stop);
  try {
    report();
    if (signal?.aborted) stop();
    for await (const piece of sampler.samples as AsyncIterable<Uint8Array>) {
      bytes += piece.length;
      await keep(piece);
    }
    clearInterval(progress);
    report(true);
    return await sampler.hear('ended');
  } finally {
    signal?.removeEventListener('abort', stop);
    timers.forEach(clearTimeout);
    sampler.close();
  }
}

/** `ending` is `status N` or `signal N`, or undefined if the sampler died first. */
function failureOf(ending: string | undefined, source: string): Warning[] {
  const [kind, number] = ending?.split(' ') ?? [];
  const name = Object.entries(constants.signals).find(([, value]) => value === Number(number))?.[0];
  const message =
    kind === 'status'
      ? `the program exited with status ${number}`
      : kind === 'signal'
        ? `the program was ended by ${name ?? ending}`
        : 'the sampler was killed, so it is not known how the program ends';
  return ending === 'status 0' ? [] : [{ code: 'program-failed', message, source }];
}

export async function recordProcess(
  target: ProcessTarget,
  options: TargetOptions,
  data: Spool,
): Promise<Take> {
  const label = labelOf(target);
  const {
    interval = DEFAULTS.interval,
    maxSize = DEFAULTS.maxSize,
    sources = true,
    fullSource,
    wall,
    stacks,
    untilStall,
  } = options;
  const seconds =
    options.seconds ?? ('pid' in target && !untilStall ? DEFAULTS.seconds : NO_LIMIT_SECONDS);
  const asked = {
    seconds,
    interval,
    max_size: maxSize,
    sources,
    full_source: fullSource,
    wall,
    stacks,
    until_stall: untilStall,
  };
  const lines = new SourceLines();
  const keep: Keep = (piece) => data.add(lines.pass(piece));
  const take = async (engine: 'sampler' | 'jit.profile', warnings: Warning[]): Promise<Take> => ({
    description: { engine, instance: label, interval },
    sources: await fetchSources(lines, data, options),
    warnings,
  });

  if ('pid' in target) {
    if (process.platform === 'linux' && !existsSync(`/proc/${target.pid}`))
      throw recordFailure(label, 'there is no such process');
    const sampler = await firstSampler(interpretersFor(target.pid), {
      ...asked,
      has_client: true,
      pid: target.pid,
    });
    if (!('pid' in sampler)) throw recordFailure(label, sampler.message);
    await follow(sampler, target, seconds, options, keep);
    return take('sampler', []);
  }

  const program = findProgram(target.command[0]);
  if (!program) throw recordFailure(label, 'there is no such program');
  const environment = Object.entries(process.env).map(([name, value]) => `${name}=${value}`);
  const interpreters = isInterpreter(program) ? [{ path: program }] : ownInterpreters();
  const sampler = options.inProcess
    ? undefined
    : await firstSampler(interpreters, {
        ...asked,
        has_client: true,
        program,
        arguments: target.command,
        environment,
      });
  if (sampler && 'pid' in sampler)
    return take('sampler', failureOf(await follow(sampler, target, seconds, options, keep), label));

  if (sampler?.isDenied === false || options.mode === 'native' || !isInterpreter(program))
    throw recordFailure(
      label,
      sampler?.message ?? 'only tarantool and luajit can be recorded in their process',
    );
  const ending = await launchWithAgent(
    program,
    target.command,
    { ...asked, in_process: true, fallback: sampler?.message },
    options.signal,
    keep,
  );
  if (data.size === 0) throw recordFailure(label, 'the program ended before anything was recorded');
  return take('jit.profile', failureOf(ending, label));
}
