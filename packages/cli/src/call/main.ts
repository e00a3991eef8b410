import { printable } from '@ljprof/base';
import { COMMANDS } from '../commands';
import type { OutputArguments } from '../output/output';
import { checkOutput } from '../output/output-guard';
import { chooseCommand } from './choose-command';
import { type Arguments, type Command, type OptionTable, usageError } from './command';
import { WRONG_CALL } from './exit';
import type { Argv } from 'yargs';
import yargs from 'yargs/yargs';

declare const LJPROF_VERSION: string;

const USAGE = `Flame graphs, reports and leaks from the dumps of Tarantool's LuaJIT.

ljprof DUMP...
ljprof COMMAND DUMP... [options]`;

const EPILOGUE = `DUMP is a sysprof or memprof dump, plain, gzip or zstd: a file, a pipe, or - for standard input.
DUMP... may also be several of them, folders of them, or folded text.
Run "ljprof COMMAND --help" for a command's options.`;

function declare(parser: Argv, command: Command): Argv {
  parser.usage(`ljprof ${command.name} ${command.operands} [options]\n\n${command.summary}`);
  for (const [name, option] of Object.entries(command.options)) {
    const { array, coerce = (value: unknown): unknown => value } = option;
    parser.option(name, {
      group: 'Options:',
      ...option,
      ...(option.type !== 'boolean' && { requiresArg: true }),
      // Of an option that is given twice and is not a list, the last stands.
      coerce: (value: unknown) => coerce(Array.isArray(value) && !array ? value.at(-1) : value),
    });
  }
  for (const [words, meaning] of command.examples ?? []) parser.example(`ljprof ${words}`, meaning);
  return parser;
}

function checkOperands({ name, operands: shape }: Command, operands: readonly string[]): void {
  const words = shape.split(' ').filter(Boolean);
  const required = words.filter((word) => !word.startsWith('[')).length;
  if (operands.length < required)
    throw usageError(`${name} needs ${shape}; see ljprof ${name} --help`);
  if (operands.indexOf('-') !== operands.lastIndexOf('-'))
    throw usageError('standard input can be read only once');
  if (operands.length > words.length && !shape.includes('...')) {
    throw usageError(
      `${name} takes ${shape ? `only ${shape}` : 'no operand'}, so "${printable(operands[words.length])}" is one too many`,
    );
  }
}

function newParser(): Argv {
  return (
    yargs()
      .scriptName('ljprof')
      .locale('en')
      // Operands are taken from `_`, because yargs's positionals lose `-` and turn `1e3` into 1000.
      .parserConfiguration({
        'parse-positional-numbers': false,
        'greedy-arrays': false,
        'camel-case-expansion': false,
        'dot-notation': false,
        'boolean-negation': false,
      })
      .strictOptions()
      .version(LJPROF_VERSION)
      .alias('help', 'h')
      .wrap(Math.min(100, process.stdout.columns || 100))
      .exitProcess(false)
      .fail((message, error) => {
        throw usageError(`${(message ?? error.message).replace(/\s*\n\s*/g, ' ')}; see --help`);
      })
  );
}

function listCommands(parser: Argv): Argv {
  for (const { name, summary } of COMMANDS) parser.command(name, summary);
  return parser.usage(USAGE).epilogue(EPILOGUE);
}

export async function main(words: readonly string[]): Promise<number | void> {
  // yargs does not choose the command, because it would then lay out the help on every call.
  const { command, rest } = chooseCommand(words);
  const parser = command ? declare(newParser(), command) : listCommands(newParser());
  let helpOrVersion = '';
  const parsed = parser.parseSync(rest, {}, (_error, _parsed, text) => void (helpOrVersion = text));
  if (helpOrVersion || !command) {
    console.log(helpOrVersion);
    return words.length === 0 ? WRONG_CALL : 0;
  }

  const args = { ...parsed, operands: parsed._.map(String) };
  checkOperands(command, args.operands);
  await checkOutput(args as OutputArguments, command.drawsPictures ?? false);
  return command.run(args as Arguments<OptionTable>);
}
