import { existsSync } from 'node:fs';
import { COMMANDS } from '../commands';
import { report } from '../commands/report';
import { type Command, usageError } from './command';

export interface Call {
  /** None if the call asks only for the list of commands, or the version. */
  readonly command?: Command;
  /** The other words. */
  readonly rest: readonly string[];
}

function commandNamed(word: string | undefined): Command | undefined {
  return COMMANDS.find(({ name }) => name === word);
}

function takesValue(word: string): boolean {
  return COMMANDS.flatMap(({ options }) => Object.entries(options)).some(
    ([name, { alias, type }]) =>
      type !== 'boolean' && (word === `--${name}` || word === `-${alias}`),
  );
}

/** The index of the first word that is neither an option nor its value. */
function firstOperand(words: readonly string[]): number {
  let at = 0;
  while (at < words.length && /^-./.test(words[at]) && words[at] !== '--')
    at += takesValue(words[at]) ? 2 : 1;
  return at;
}

/** The command is the first operand, and `ljprof DUMP` is `ljprof report DUMP`. */
export function chooseCommand(words: readonly string[]): Call {
  const [first = '--help'] = words;
  if (first === 'help') return { command: commandNamed(words[1]), rest: ['--help'] };

  const at = firstOperand(words);
  const command = commandNamed(words[at]);
  if (command) return { command, rest: words.filter((_, index) => index !== at) };
  if (['--help', '-h', '--version'].includes(first)) return { rest: [first] };
  if (/^[a-z]+$/.test(first) && !existsSync(first)) {
    throw usageError(
      `"${first}" is neither a command nor a file; the commands are ${COMMANDS.map(({ name }) => name).join(', ')}`,
    );
  }
  return { command: report, rest: words };
}
