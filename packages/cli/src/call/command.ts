import { LjprofError } from '@ljprof/base';
import type { InferredOptionTypes, Options } from 'yargs';

export type OptionTable = Readonly<Record<string, Options>>;

/** The values of a table's options, by their names as typed, and the words that are not options. */
export type Arguments<Table extends OptionTable> = InferredOptionTypes<Table> & {
  readonly operands: readonly string[];
  /** The words after `--`, for a command that has `afterDashes`. Empty if there are none. */
  readonly '--'?: readonly string[];
};

export interface Command<Table extends OptionTable = OptionTable> {
  readonly name: string;
  /** As the help shows them, and as they are counted: `DUMP...`, `BEFORE AFTER`, `BINARY [ADDRESS...]`. */
  readonly operands: string;
  /** What the help calls the words after `--`, such as `COMMAND...`. Without it they are operands. */
  readonly afterDashes?: string;
  readonly summary: string;
  readonly options: Table;
  /** Whether `-o` may name an .html or .svg file. */
  readonly drawsPictures?: boolean;
  /** Each is the words after `ljprof`, and what they do. */
  readonly examples?: readonly (readonly [string, string])[];
  /** Resolves to the exit status, or to nothing for 0. */
  run(args: Arguments<Table>): Promise<number | void>;
}

export function defineCommand<const Table extends OptionTable>(command: Command<Table>): Command {
  return command as unknown as Command;
}

/** A wrong call, which exits with 2. */
export function usageError(message: string): LjprofError {
  return new LjprofError('bad-option', message);
}
