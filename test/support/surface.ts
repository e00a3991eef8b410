// What scripts rely on, as lists that can be compared.
import { loadCommand } from '../../packages/cli/src/commands';
import { output } from './command';
import { dumpPath, testData } from './files';

const flagOf = ([name, { alias, type, array, choices }]) =>
  [`--${name}`, alias && `-${alias}`, choices?.join('|') ?? type, array && 'repeatable']
    .filter(Boolean)
    .join(' ');

export const flagsOf = async (command) =>
  Object.entries((await loadCommand(command)).options)
    .map(flagOf)
    .sort();

function fieldsOf(value, path = '') {
  if (Array.isArray(value)) return value.flatMap((item) => fieldsOf(item, `${path}[]`));
  if (typeof value !== 'object' || value === null) return [`${path}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, field]) => fieldsOf(field, `${path}.${key}`));
}

/** The path and type of each field that a call prints. */
export function jsonFieldsOf(args) {
  const records = output(args)
    .split(/\n(?=\{)/)
    .map((record) => JSON.parse(record));
  return [...new Set(records.flatMap((record) => fieldsOf(record)))].sort();
}

const CPU = dumpPath('luajit/cpu-jit');
const MEMORY = dumpPath('luajit/mem-reload');

export const JSON_CALLS = {
  'info of CPU': ['info', CPU, '--json'],
  'info of memory': ['info', MEMORY, '--json'],
  'report of CPU': ['report', CPU, '--json'],
  'report of memory': ['report', MEMORY, '--json'],
  leaks: ['leaks', MEMORY, '--json'],
  diff: ['diff', CPU, CPU, '--json'],
  symbolize: ['symbolize', testData('workloads', 'luajit', 'native.so'), '0x13e4', '--json'],
  'events of CPU': ['events', CPU, '--symbols'],
  'events of memory': ['events', MEMORY],
};
