import { printable } from '@ljprof/base';
import { textStyle, type TextStyle } from '@ljprof/formats';
import {
  batched,
  formatProfile,
  FORMATS,
  type Pieces,
  type WriteOptions,
  writeToFile,
  writeToStream,
} from '@ljprof/node';
import type { Profile } from '@ljprof/profile';
import { usageError } from '../call/command';
import { styleOf } from '../terminal/terminal';

export interface OutputArguments {
  /** A file, or nothing or `-` for standard output. */
  readonly output?: string;
  readonly operands: readonly string[];
  readonly binary?: readonly string[];
}

const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export function isStandardOutput({ output }: Pick<OutputArguments, 'output'>): boolean {
  return output === undefined || output === '-';
}

/** Colours and a width for a terminal, and neither for a pipe or a file. */
export function outputStyle(args: Pick<OutputArguments, 'output'>): TextStyle {
  return isStandardOutput(args) ? styleOf(process.stdout) : textStyle(false);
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

/** A report is passed on without its command line, so its first line tells what was left out. */
export function emitReport(
  report: Iterable<string>,
  filters: string,
  args: OutputArguments,
): Promise<void> {
  const notice = filters && outputStyle(args).yellow(`Filtered by ${printable(filters)}\n`);
  return emitText([notice, ...report], args);
}
