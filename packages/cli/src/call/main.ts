import { existsSync } from 'node:fs';
import type { ArgumentsCamelCase, Argv } from 'yargs';
import yargs from 'yargs/yargs';
import { COMMAND_NAMES, loadCommand, loadCommands } from '../commands';
import type { OutputArguments } from '../output/output';
import { checkOutput } from '../output/output-guard';
import { type Command, usageError } from './command';
import {
  arityOf,
  checkFlagValues,
  checkOperands,
  declareHelp,
  declareOptions,
  operandsOf,
} from './declare';
import { WRONG_CALL } from './exit';

declare const LJPROF_VERSION: string;

const USAGE = `Record a Tarantool or its LuaJIT, and find where the time and the memory went.

ljprof record ADDRESS...
ljprof DUMP...
ljprof COMMAND DUMP... [options]`;

const EPILOGUE = `DUMP is a .ljprof recording, or a sysprof or memprof dump, plain, gzip or zstd: a file, a pipe, or - for standard input.
DUMP... may also be several of them, folders or tar files of them, folded text, or pprof files.
Run "ljprof COMMAND --help" for a command's options.`;

/** The command that `ljprof DUMP` runs. */
const DEFAULT_COMMAND = 'report';

function createParser(): Argv {
  return yargs()
    .scriptName('ljprof')
    .locale('en')
    .updateStrings({
      'Invalid values:': 'Invalid value',
      'Argument: %s, Given: %s, Choices: %s': 'for %s: %s. Choices: %s',
    })
    .parserConfiguration({
      'boolean-negation': false,
      'camel-case-expansion': false,
      'dot-notation': false,
      'parse-positional-numbers': false,
      'populate--': true,
      'strip-aliased': true,
    })
    .usage(USAGE)
    .epilogue(EPILOGUE)
    .version(LJPROF_VERSION)
    .alias('help', 'h')
    .wrap(Math.min(100, process.stdout.columns || 100))
    .exitProcess(false)
    .fail((message) => {
      throw usageError(`${message.replaceAll('\n  ', ' ')}; see --help`);
    });
}

/** Runs the command that the words name. Gives its exit status, or nothing for 0. */
export async function dispatch(
  commands: readonly Command[],
  words: readonly string[],
): Promise<number | void> {
  async function run(command: Command, argv: ArgumentsCamelCase): Promise<number | void> {
    const operands = operandsOf(command, argv);
    checkFlagValues(command, words);
    checkOperands(command, operands);
    const values = Object.keys(command.options).map((name) => [name, argv[name]]);
    const args = { ...Object.fromEntries(values), operands };
    if (command.afterDashes) args['--'] = argv['--'] ?? [];
    await checkOutput(args as OutputArguments, command.drawsPictures ?? false);
    return command.run(args);
  }

  let running: Promise<number | void> | undefined;
  const parser = createParser();
  for (const command of commands) {
    // Options may stand before the command, and the value of one is not a command.
    for (const [name, option] of Object.entries(words[0] === command.name ? {} : command.options))
      parser.option(name, { ...arityOf(option), alias: option.alias, hidden: true, global: false });
    parser.command(
      command.name,
      command.summary,
      (inner, isHelp?: boolean) => (isHelp ? declareHelp : declareOptions)(inner, command),
      (argv) => void (running = run(command, { ...argv, _: argv._.slice(1) })),
    );
    if (command.name !== DEFAULT_COMMAND) continue;
    parser.command(
      '$0',
      false,
      (inner, isHelp?: boolean) => (isHelp ? inner : declareOptions(inner, command)),
      (argv) => void (running = run(command, argv)),
    );
  }
  parser.parseSync([...words]);
  return running;
}

/** Loading a command takes time, so yargs is told only of those that the call may mean. */
function loadCandidates(words: readonly string[]): Promise<Command[]> {
  if (words.includes('--help') || words.includes('-h')) return loadCommands();
  if (COMMAND_NAMES.includes(words[0])) return Promise.all([loadCommand(words[0])]);
  const names = COMMAND_NAMES.filter((name) => name === DEFAULT_COMMAND || words.includes(name));
  return Promise.all(names.map(loadCommand));
}

export async function main(words: readonly string[]): Promise<number | void> {
  const [first = 'help', topic = ''] = words;
  if (first === 'help') {
    await dispatch(await loadCommands(), [topic, '--help']);
    return words.length === 0 ? WRONG_CALL : 0;
  }
  if (/^[a-z]+$/.test(first) && !COMMAND_NAMES.includes(first) && !existsSync(first)) {
    throw usageError(
      `"${first}" is neither a command nor a file; the commands are ${COMMAND_NAMES.join(', ')}`,
    );
  }
  return dispatch(await loadCandidates(words), words);
}
