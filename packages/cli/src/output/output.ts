import { textStyle, type TextStyle } from '@ljprof/formats';
import {
  batched,
  formatProfile,
  FORMATS,
  type Pieces,
  systemCode,
  type WriteOptions,
  writeToFile,
  writeToStandardOutput,
} from '@ljprof/node';
import type { Profile } from '@ljprof/profile';
import { usageError } from '../call/command';
import { styleOf } from '../terminal/terminal';

export interface OutputArguments {
  /** A file, or nothing or `-` for standard output. */
  readonly output?: string;
  readonly operands: readonly string[];
  readonly binary?: readonly string[];
  readonly 'full-source'?: boolean;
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
  if (isStandardOutput(args)) return writeToStandardOutput(produce());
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
  return emitFrom(
    () => formatProfile(profile, { ...options, fullSource: args['full-source'] }),
    args,
  );
}

/** A reader that has had enough, as `head` does, must not turn a failed gate into a pass. */
export function despiteClosedPipe(writing: Promise<void>): Promise<void> {
  return writing.catch((error) => {
    if (systemCode(error.cause) !== 'EPIPE') throw error;
  });
}
