import { fstatSync, realpathSync, type Stats, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { textStyle, type TextStyle } from '@ljprof/formats/text/style';
import { FORMATS } from '@ljprof/node/output-formats';
import { batched, type Pieces } from '@ljprof/node/output/pieces';
import { writeToFile } from '@ljprof/node/output/to-file';
import { writeToStream } from '@ljprof/node/output/to-stream';
import { formatProfile, type WriteOptions } from '@ljprof/node/write-profile';
import type { Profile } from '@ljprof/profile';
import { printable } from '@ljprof/symtab';
import { usageError } from './command';
import { styleOf } from './terminal';

export interface OutputArguments {
  /** A file, or nothing or `-` for standard output. */
  readonly output?: string;
  readonly operands: readonly string[];
  readonly binary?: readonly string[];
}

/** An earlier run may have left one of these in a folder of dumps. */
const NEVER_AN_INPUT = /\.(html?|svg|json|cpuprofile|pprof|pb\.gz)$/i;
const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export function isStandardOutput({ output }: Pick<OutputArguments, 'output'>): boolean {
  return output === undefined || output === '-';
}

/** Colours and a width for a terminal, and neither for a pipe or a file. */
export function outputStyle(args: Pick<OutputArguments, 'output'>): TextStyle {
  return isStandardOutput(args) ? styleOf(process.stdout) : textStyle(false);
}

function statOf(path: string): Stats | undefined {
  try {
    return path === '-' ? fstatSync(0) : statSync(path);
  } catch {
    return undefined;
  }
}

function isSameFile(a: Stats | undefined, b: Stats | undefined): boolean {
  return a !== undefined && a.dev === b?.dev && a.ino === b.ino;
}

/** Refuses an output that is one of the inputs, under any name, or that an input folder holds. */
export function checkOutput(args: OutputArguments): void {
  const { output = '-' } = args;
  if (output === '') throw usageError('-o takes a file name');
  const old = output === '-' ? undefined : statOf(output);
  if (!old?.isFile()) return;
  const folder = NEVER_AN_INPUT.test(output) ? undefined : statOf(dirname(realpathSync(output)));
  const inputs = [...args.operands, ...(args.binary ?? [])].map(statOf);
  if (inputs.some((input) => isSameFile(input, old) || isSameFile(input, folder))) {
    throw usageError(
      `${printable(output)} is an input, and will not be overwritten; choose another name with -o`,
    );
  }
}

/** Turns an interrupt into an abort, so that a temporary file is removed, and then dies of it. */
async function interruptibly(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const controller = new AbortController();
  const abort = (signal: NodeJS.Signals): void => controller.abort(signal);
  for (const signal of INTERRUPTS) process.on(signal, abort);
  try {
    await work(controller.signal);
  } finally {
    for (const signal of INTERRUPTS) process.off(signal, abort);
    if (controller.signal.aborted) process.kill(process.pid, controller.signal.reason);
  }
}

/** Writes to `-o` or to standard output. `produce` gets a signal if the write can be interrupted. */
export async function emitFrom(
  produce: (signal?: AbortSignal) => Pieces,
  args: OutputArguments,
): Promise<void> {
  if (isStandardOutput(args)) return writeToStream(produce(), process.stdout);
  checkOutput(args);
  return interruptibly((signal) => writeToFile(produce(signal), args.output as string, signal));
}

export function emitText(
  pieces: Iterable<string | Uint8Array>,
  args: OutputArguments,
): Promise<void> {
  return emitFrom(() => batched(pieces), args);
}

export function emitJson(value: unknown, args: OutputArguments): Promise<void> {
  return emitText([`${JSON.stringify(value, null, 2)}\n`], args);
}

export async function emitProfile(
  profile: Profile,
  options: WriteOptions,
  args: OutputArguments,
): Promise<void> {
  if (FORMATS[options.format].isGzipped && isStandardOutput(args) && process.stdout.isTTY) {
    throw usageError(
      `${options.format} is binary, and is not written to a terminal; name a file with -o`,
    );
  }
  return emitFrom(() => formatProfile(profile, options), args);
}
