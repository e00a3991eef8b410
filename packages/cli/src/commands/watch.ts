import { printable } from '@ljprof/base';
import { watchProfiles, type WatchOptions } from '@ljprof/node';
import { parseAddress } from '@ljprof/remote';
import { defineCommand, usageError } from '../call/command';
import { checkNumber, TOP_OPTION } from '../call/options';
import { PUSH_OPTIONS, pushOptionsOf } from '../call/push-options';
import { emitFrom } from '../output/output';
import { untilInterrupt } from '../record/interrupts';
import { askPassword, canAsk } from '../record/questions';
import { note, warn } from '../terminal/messages';
import { showLive } from '../watch/live-screen';
import { windowLine } from '../watch/window-line';

const SECONDS_IN: Readonly<Record<string, number>> = {
  s: 1,
  m: 60,
  min: 60,
  h: 3600,
  d: 86_400,
  w: 604_800,
};

/** A bare number is refused, since a wrong guess at its unit would delete files. */
function parseKeep(text: string): number {
  const [, number, unit] = /^(\d+(?:\.\d+)?) ?(s|m|min|[hH]|[dD]|[wW])$/.exec(text.trim()) ?? [];
  if (!unit)
    throw usageError(
      `--keep takes a time with its unit, such as 90m, 24h or 7d, not "${printable(text)}"`,
    );
  return Number(number) * SECONDS_IN[unit.toLowerCase()];
}

async function* linesOf(
  addresses: readonly string[],
  options: WatchOptions,
): AsyncIterable<string> {
  const onWarning: WatchOptions['onWarning'] = (warning) =>
    warning.code === 'resumed' ? note(`${warning.source}: ${warning.message}`) : warn(warning);
  for await (const window of watchProfiles(addresses, { ...options, onWarning }))
    yield windowLine(window);
}

export const watch = defineCommand({
  name: 'watch',
  operands: 'ADDRESS...',
  summary: 'Record without end: into a live table, a folder, or Grafana Pyroscope',
  options: {
    every: {
      type: 'number',
      describe: 'The seconds that a window lasts, or that the live table covers; 15 by default',
      coerce: checkNumber('every', 'a number of seconds above 0', (value) => value > 0),
    },
    output: {
      alias: 'o',
      type: 'string',
      describe: 'A folder that gets a recording of each window',
    },
    keep: {
      type: 'string',
      describe: 'Delete those recordings after this long, such as 24h',
      coerce: parseKeep,
    },
    ...PUSH_OPTIONS,
    interval: {
      type: 'number',
      describe: 'Milliseconds between samples; 10 by default',
      coerce: checkNumber('interval', 'a number of milliseconds above 0', (value) => value > 0),
    },
    'in-process': {
      type: 'boolean',
      describe: 'Sample with jit.profile inside the server, and not from outside',
    },
    user: {
      type: 'string',
      describe: 'Who logs in to a binary port. The password is LJPROF_PASSWORD, or is asked for',
    },
    'no-sources': {
      type: 'boolean',
      describe: 'Leave the Lua source out, and with it the names of Lua functions',
    },
    'full-source': {
      type: 'boolean',
      describe: 'Keep the string literals and comments of the Lua source in the files',
    },
    ...TOP_OPTION,
  },
  examples: [
    ['watch app.control', 'A live table, like top'],
    ['watch db1:3301 db2:3301 -o profiles/ --keep 24h', 'A recording for each window'],
    ['watch db1:3301 --url http://localhost:4040 --service shop', 'Each window to Pyroscope'],
  ],
  async run(args) {
    const { operands, every, output, keep, interval, user } = args;
    // Otherwise `ps` would show it for as long as the watch runs.
    if (operands.some((operand) => parseAddress(operand).password)) process.title = 'ljprof watch';
    const isPushed = Object.keys(PUSH_OPTIONS).some((name) => args[name as 'url'] !== undefined);
    const options: WatchOptions = {
      every,
      output,
      keep,
      interval,
      user,
      push: isPushed ? pushOptionsOf(args) : undefined,
      password:
        process.env.LJPROF_PASSWORD ??
        (canAsk() ? (name, address) => askPassword(printable(name), address) : undefined),
      inProcess: args['in-process'],
      sources: !args['no-sources'],
      fullSource: args['full-source'],
    };
    const isLive =
      process.stdout.isTTY && process.env.TERM !== 'dumb' && !isPushed && output === undefined;
    await untilInterrupt((signal) =>
      isLive
        ? showLive(operands, { ...options, signal }, args.top)
        : emitFrom(() => linesOf(operands, { ...options, signal }), { operands }),
    );
  },
});
