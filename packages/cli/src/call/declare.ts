// Tells yargs of a command's options and operands.
import { printable } from '@ljprof/base';
import type { Argv, Options } from 'yargs';
import { type Command, usageError } from './command';

/** The words of a call that are not options, as yargs gives them. */
interface PositionalWords {
  readonly _: readonly (string | number)[];
  readonly '--'?: unknown;
}

/** How many words an option takes, so that the next one can be an operand. */
export function arityOf({ type }: Options): Options {
  // A number is parsed as a string, since yargs takes a second `--top 1` to mean one more.
  return type === 'boolean' ? { boolean: true } : { string: true, nargs: 1 };
}

function withLastValue(option: Options): Options {
  const { type, array, coerce = (value: unknown): unknown => value } = option;
  if (array) return option;
  // Of an option that is given twice and is not a list, the last stands.
  const lastOf = (given: unknown): unknown => [given].flat().at(-1);
  return {
    ...option,
    coerce: (given) => coerce(type === 'number' ? Number(lastOf(given)) : lastOf(given)),
  };
}

/** `--` ends the options. What follows it is operands too, unless the command takes it apart. */
export function operandsOf({ afterDashes }: Command, words: PositionalWords): string[] {
  return [words._, afterDashes ? [] : (words['--'] ?? [])].flat().map(String);
}

/** yargs's own positional arguments lose `-`, and take no word after `--`. */
export function checkOperands({ name, operands: shape }: Command, operands: string[]): void {
  const places = shape.split(' ').filter(Boolean);
  if (operands.length < places.filter((place) => !place.startsWith('[')).length)
    throw usageError(`${name} needs ${shape}; see ljprof ${name} --help`);
  if (operands.indexOf('-') !== operands.lastIndexOf('-'))
    throw usageError('standard input can be read only once');
  if (operands.length > places.length && !shape.includes('...')) {
    const extra = printable(operands[places.length]);
    throw usageError(
      `${name} takes ${shape ? `only ${shape}` : 'no operand'}, so "${extra}" is one too many`,
    );
  }
}

/** yargs would read `--strict=yes`, and any other value but `true`, as false. */
export function checkFlagValues({ options }: Command, words: readonly string[]): void {
  for (const word of words) {
    if (word === '--') return;
    const [, name, value] = /^--([^=]+)=(.*)/s.exec(word) ?? [];
    if (options[name]?.type === 'boolean' && value !== 'true' && value !== 'false')
      throw usageError(`--${name} takes no value: give it alone, or leave it out`);
  }
}

/** What yargs has no public setting for. */
interface Internals {
  getInternalMethods(): { getUsageInstance(): { cacheHelpMessage(): void } };
}

/** For a call that runs. */
export function declareOptions(parser: Argv, { options }: Command): Argv {
  for (const [key, option] of Object.entries(options))
    parser.option(key, { ...arityOf(option), ...withLastValue(option) });
  // yargs lays out the help after every command, in case it is asked for later. That takes 15 ms.
  (parser as Argv & Internals).getInternalMethods().getUsageInstance().cacheHelpMessage = () => {};
  return parser.strictOptions();
}

/** For a call that asks for the command's help. */
export function declareHelp(parser: Argv, command: Command): Argv {
  const { name, operands, afterDashes, summary, options, examples = [] } = command;
  const call = ['ljprof', name, operands, '[options]', afterDashes && `[-- ${afterDashes}]`];
  parser.usage(`${call.filter(Boolean).join(' ')}\n\n${summary}`);
  for (const [key, option] of Object.entries(options))
    parser.option(key, { group: 'Options:', ...arityOf(option), ...option, coerce: undefined });
  for (const [words, meaning] of examples) parser.example(`ljprof ${words}`, meaning);
  return parser.strictOptions();
}
