import { existsSync } from 'node:fs';
import { COMMAND_NAMES, loadCommand, loadCommands } from '../commands';
import { type Command, usageError } from './command';

export interface Call {
  /** None if the call asks only for the list of commands, or the version. */
  readonly command?: Command;
  /** The other words. */
  readonly rest: readonly string[];
}

async function commandNamed(word: string): Promise<Command | undefined> {
  return COMMAND_NAMES.includes(word) ? loadCommand(word) : undefined;
}

async function takesValue(word: string): Promise<boolean> {
  return (await loadCommands())
    .flatMap(({ options }) => Object.entries(options))
    .some(
      ([name, { alias, type }]) =>
        type !== 'boolean' && (word === `--${name}` || word === `-${alias}`),
    );
}

/** The index of the first word that is neither an option nor its value. */
async function firstOperand(words: readonly string[]): Promise<number> {
  let at = 0;
  while (at < words.length && /^-./.test(words[at]) && words[at] !== '--')
    at += (await takesValue(words[at])) ? 2 : 1;
  return at;
}

/** The command is the first operand, and `ljprof DUMP` is `ljprof report DUMP`. */
export async function chooseCommand(words: readonly string[]): Promise<Call> {
  const [first = '--help'] = words;
  if (first === 'help') return { command: await commandNamed(words[1]), rest: ['--help'] };
  if (first === '--version') return { rest: [first] };

  const at = await firstOperand(words);
  const command = await commandNamed(words[at]);
  if (command) return { command, rest: words.filter((_, index) => index !== at) };
  if (first === '--help' || first === '-h') return { rest: [first] };
  if (/^[a-z]+$/.test(first) && !existsSync(first)) {
    throw usageError(
      `"${first}" is neither a command nor a file; the commands are ${COMMAND_NAMES.join(', ')}`,
    );
  }
  return { command: await loadCommand('report'), rest: words };
}
