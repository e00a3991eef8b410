// yargs takes longer to load than a small dump takes to read, so a call uses only its parser.
import { printable } from '@ljprof/base';
import type { Options } from 'yargs';
import parser from 'yargs-parser';
import { type Arguments, type Command, type OptionTable, usageError } from './command';

const COMMON_OPTIONS: OptionTable = {
  help: { type: 'boolean', alias: 'h' },
  version: { type: 'boolean' },
};

export type Words = parser.DetailedArguments;

function refuse(message: string): never {
  throw usageError(`${printable(message)}; see --help`);
}

export function splitWords(words: readonly string[], table: OptionTable = {}): Words {
  const options = Object.entries({ ...table, ...COMMON_OPTIONS });
  const names = (isBoolean: boolean): string[] =>
    options.flatMap(([name, { type }]) => ((type === 'boolean') === isBoolean ? name : []));
  return parser.detailed([...words], {
    alias: Object.fromEntries(
      options.flatMap(([name, { alias }]) => (alias ? [[name, alias as string]] : [])),
    ),
    boolean: names(true),
    // Numbers too: the parser takes a second `--top 1` to mean one more.
    string: names(false),
    narg: Object.fromEntries(names(false).map((name) => [name, 1])),
    configuration: {
      'parse-positional-numbers': false,
      'camel-case-expansion': false,
      'dot-notation': false,
      'boolean-negation': false,
      'nargs-eats-options': false,
    },
  });
}

function valueOf(name: string, option: Options, given: unknown): unknown {
  const { choices, coerce = (value: unknown): unknown => value } = option;
  const values = [given ?? option.default ?? []].flat();
  if (values.length === 0) {
    return option.demandOption ? refuse(`Missing required argument: ${name}`) : undefined;
  }
  // Of an option that is given twice and is not a list, the last stands.
  const value = option.array ? values : values.at(-1);
  const wrong = [value].flat().find((each) => choices && !choices.includes(each));
  if (choices && wrong !== undefined) {
    const quoted = choices.map((choice) => `"${choice}"`).join(', ');
    refuse(`Invalid value for ${name}: "${wrong}". Choices: ${quoted}`);
  }
  return coerce(option.type === 'number' ? Number(value) : value);
}

function checkOperands({ name, operands: shape }: Command, operands: readonly string[]): void {
  const words = shape.split(' ').filter(Boolean);
  if (operands.length < words.filter((word) => !word.startsWith('[')).length)
    throw usageError(`${name} needs ${shape}; see ljprof ${name} --help`);
  if (operands.indexOf('-') !== operands.lastIndexOf('-'))
    throw usageError('standard input can be read only once');
  if (operands.length > words.length && !shape.includes('...')) {
    const extra = printable(operands[words.length]);
    throw usageError(
      `${name} takes ${shape ? `only ${shape}` : 'no operand'}, so "${extra}" is one too many`,
    );
  }
}

export function checkArguments(command: Command, { argv, error }: Words): Arguments<OptionTable> {
  if (error) refuse(error.message);
  const known = Object.entries({ ...command.options, ...COMMON_OPTIONS }).flatMap(
    ([name, { alias }]) => [name, alias],
  );
  const unknown = Object.keys(argv).find((name) => name !== '_' && !known.includes(name));
  if (unknown !== undefined) refuse(`Unknown argument: ${unknown}`);
  const values = Object.entries(command.options).map(([name, option]) => [
    name,
    valueOf(name, option, argv[name]),
  ]);
  const operands = argv._.map(String);
  checkOperands(command, operands);
  return { ...Object.fromEntries(values), operands };
}
