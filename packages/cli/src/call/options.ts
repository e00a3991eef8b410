// Options that several commands share.

import { OWN_METRICS, parseRange } from '@ljprof/profile';
import { type OptionTable, usageError } from './command';

const READING = 'Reading:';
const FILTERING = 'Filters:';

/** For `coerce`: accepts a number that passes the test, and names the option otherwise. */
export function checkNumber(
  option: string,
  expected: string,
  isValid: (value: number) => boolean,
): (value: number) => number {
  return (value) => {
    if (!Number.isFinite(value) || !isValid(value))
      throw usageError(`--${option} takes ${expected}`);
    return value;
  };
}

function checkCount(option: string): (value: number) => number {
  return checkNumber(
    option,
    'a whole number above 0',
    (value) => Number.isInteger(value) && value > 0,
  );
}

const SIZE = /^(\d+(?:\.\d+)?) ?(?:([kmgt])(i?)b?|b)?$/i;

/** For `coerce`: `500`, `64K`, `1.5MiB` or `2 GB`, as bytes. Only `KB`, `MB` and so on are powers of 1,000. */
export function checkSize(option: string): (text: string) => number {
  return (text) => {
    const [whole, number, prefix = '', binary] = SIZE.exec(text.trim()) ?? [];
    if (whole === undefined) throw usageError(`--${option} takes a size, such as 500KiB or 64M`);
    const base = !binary && /b$/i.test(whole) ? 1000 : 1024;
    return Math.round(
      Number(number) * base ** (prefix ? 'kmgt'.indexOf(prefix.toLowerCase()) + 1 : 0),
    );
  };
}

/** A wrong range should not have to wait for the dump to be read. */
export function checkRange(text: string): string {
  parseRange(text);
  return text;
}

export const OUTPUT_OPTION = {
  output: { alias: 'o', type: 'string', describe: 'Write to this file, or - for standard output' },
} as const satisfies OptionTable;

export const FULL_SOURCE_OPTION = {
  'full-source': {
    type: 'boolean',
    describe: 'Write Lua source whole, with its strings and comments, which may be secrets',
  },
} as const satisfies OptionTable;

export const JSON_OPTION = {
  json: { type: 'boolean', describe: 'Print JSON' },
} as const satisfies OptionTable;

export const TOP_OPTION = {
  top: { type: 'number', describe: 'Rows in each table', coerce: checkCount('top') },
} as const satisfies OptionTable;

export const METRIC_OPTION = {
  metric: {
    type: 'string',
    describe: `What to count, by default the first that the profile has: ${[...OWN_METRICS.keys()].join(', ')}, or one of a pprof file's`,
  },
} as const satisfies OptionTable;

export const INTERVAL_OPTION = {
  interval: {
    type: 'number',
    group: READING,
    describe: 'Milliseconds between samples, which a dump does not record; an export assumes 10',
    coerce: checkNumber('interval', 'a number of milliseconds above 0', (value) => value > 0),
  },
} as const satisfies OptionTable;

export const STRICT_OPTION = {
  strict: {
    type: 'boolean',
    group: READING,
    describe: 'Fail on a cut, damaged or unreadable dump',
  },
} as const satisfies OptionTable;

export const DEBUG_DIR_OPTION = {
  'debug-dir': {
    type: 'string',
    array: true,
    group: READING,
    describe: 'A folder of separate debug files; repeatable',
  },
} as const satisfies OptionTable;

/** All that `loadProfile` uses, but for `--metric`. */
export const PROFILE_OPTIONS = {
  'source-root': {
    type: 'string',
    array: true,
    group: READING,
    describe: 'A folder of Lua source, to name functions; repeatable',
  },
  binary: {
    type: 'string',
    array: true,
    group: READING,
    describe: 'An ELF file of the process, for true native names; repeatable',
  },
  ...DEBUG_DIR_OPTION,
  'strip-prefix': {
    type: 'string',
    array: true,
    group: READING,
    describe: 'A leading folder to drop from Lua file names, with * for any text; repeatable',
  },
  ...INTERVAL_OPTION,
  jobs: {
    type: 'number',
    group: READING,
    describe: 'How many dumps to read at once',
    coerce: checkCount('jobs'),
  },
  ...STRICT_OPTION,
  focus: {
    type: 'string',
    group: FILTERING,
    describe: 'Keep the samples with a frame that matches this pattern',
  },
  ignore: {
    type: 'string',
    group: FILTERING,
    describe: 'Drop the samples with a frame that matches',
  },
  hide: { type: 'string', group: FILTERING, describe: 'Leave out the frames that match' },
  state: {
    type: 'string',
    array: true,
    group: FILTERING,
    describe: 'Keep the samples in these VM states, such as gc,trace',
  },
  frames: {
    type: 'string',
    choices: ['all', 'lua', 'native'],
    group: FILTERING,
    describe: 'Which frames to show',
  },
  range: {
    type: 'string',
    group: FILTERING,
    describe:
      'Keep a stretch of the recording, such as 60%..65%, 12s..14.5s, 50%.., 03:12 or 03:12..03:15',
    coerce: checkRange,
  },
  callers: {
    type: 'string',
    choices: ['recorded', 'estimated'],
    group: FILTERING,
    describe: 'Whether to guess the callers that sysprof does not record',
  },
  by: {
    type: 'string',

    group: FILTERING,
    describe: 'Root each stack at its request, fiber or instance, or at a label of a pprof file',
  },
  lines: {
    type: 'boolean',
    group: FILTERING,
    describe: 'Show each Lua frame as the line that runs or calls, and not as its function',
  },
  'collapse-recursion': {
    type: 'boolean',
    group: FILTERING,
    describe: 'Show direct recursion as one frame',
  },
} as const satisfies OptionTable;
