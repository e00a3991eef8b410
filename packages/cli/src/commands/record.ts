import { checkRecordOptions } from '@ljprof/node';
import { parseAddress } from '@ljprof/remote';
import { defineCommand, usageError } from '../call/command';
import { checkNumber, checkSize, JSON_OPTION, TOP_OPTION } from '../call/options';
import { destinationsOf } from '../record/destinations';
import { PID_OPTION, USER_OPTION } from '../record/options';
import { recordTargets } from '../record/record-targets';
import { leaks } from './leaks';
import { report } from './report';

export const record = defineCommand({
  name: 'record',
  operands: '[ADDRESS...]',
  afterDashes: 'COMMAND...',
  summary: 'Record a running Tarantool or LuaJIT, and show where the time or the memory went',
  options: {
    output: {
      alias: 'o',
      type: 'string',
      describe: 'The .ljprof file to write, or a folder; by default a new file in this one',
    },
    ...PID_OPTION,
    seconds: {
      type: 'number',
      describe: 'How long to record; by default 30, and a command to its end',
      coerce: checkNumber('seconds', 'a number of seconds above 0', (value) => value > 0),
    },
    interval: {
      type: 'number',
      describe: 'Milliseconds between samples; 10 by default',
      coerce: checkNumber('interval', 'a number of milliseconds above 0', (value) => value > 0),
    },
    wall: { type: 'boolean', describe: 'Also record where every fiber waits' },
    'until-stall': {
      type: 'number',
      describe: 'Wait for a stall of this many milliseconds, and keep the seconds round it',
      coerce: checkNumber('until-stall', 'a number of milliseconds above 0', (value) => value > 0),
    },
    native: {
      type: 'boolean',
      describe: 'Fail, if there can be no native frames',
    },
    'in-process': {
      type: 'boolean',
      describe: 'Sample with jit.profile inside the server, and not from outside',
    },
    memory: {
      type: 'boolean',
      describe: 'Record allocations; without --seconds, until leaks can be told from garbage',
    },
    heap: { type: 'boolean', describe: 'Take a snapshot of who holds the Lua heap' },
    collect: {
      type: 'boolean',
      describe: 'End --memory with two full collections, which stall the server',
    },
    ...USER_OPTION,
    'max-size': {
      type: 'string',
      describe: 'Stop at this much data; 512MiB by default',
      coerce: checkSize('max-size'),
    },
    'no-sources': { type: 'boolean', describe: 'Leave the Lua source out of the recording' },
    'full-source': {
      type: 'boolean',
      describe: 'Keep the string literals and comments of the Lua source',
    },
    yes: { type: 'boolean', describe: 'Accept a risk to the server without being asked' },
    strict: { type: 'boolean', describe: 'Fail if any server gives no whole recording' },
    ...TOP_OPTION,
    ...JSON_OPTION,
  },
  examples: [
    ['record app.control', 'CPU for 30 s, then the report'],
    ['record app.control --wall', 'Slow requests on an idle CPU: where they wait'],
    ['record app.control --until-stall 200', 'The seconds round the next freeze'],
    ['record --pid 4711', 'A process of this machine, even one that is stuck'],
    ['record -- tarantool bench.lua', 'A program, from its start to its end'],
    ['record ops@db1:3301 --memory', 'Allocations, then the leaks'],
    ['record app.control --heap', 'Who holds the Lua heap'],
    ['record db1:3301 db2:3301 -o cluster/', 'Several at once, then the merged report'],
  ],
  async run(args) {
    const { seconds, interval, collect, user, strict, top, json } = args;
    const [mode = 'cpu', secondMode] = (['native', 'memory', 'heap'] as const).filter(
      (name) => args[name],
    );
    if (secondMode) throw usageError(`--${mode} and --${secondMode} cannot be recorded at once`);
    const addresses = args.operands.map(parseAddress);
    // Otherwise `ps` would show it for as long as the recording runs.
    if (addresses.some(({ password }) => password)) process.title = 'ljprof record';
    const targets = [
      ...addresses,
      ...(args.pid === undefined ? [] : [{ pid: args.pid }]),
      ...(args['--']?.length ? [{ command: args['--'] }] : []),
    ];
    if (targets.length === 0)
      throw usageError('record needs an address, --pid, or a command after --');
    if (targets.length > 1 && args['--']?.length)
      throw usageError('a command after -- is recorded alone, with no address and no --pid');
    const options = {
      mode,
      seconds,
      interval,
      collect,
      user,
      strict,
      wall: args.wall,
      untilStall: args['until-stall'],
      maxSize: args['max-size'],
      sources: !args['no-sources'],
      fullSource: args['full-source'],
      inProcess: args['in-process'],
      acceptRisk: args.yes,
    } as const;
    for (const target of targets) checkRecordOptions(options, target);
    const destinations = destinationsOf(targets, mode, args.output);
    const { paths, hasProgramFailed } = await recordTargets(targets, destinations, options);
    const shown = { operands: paths, top, json, strict } as never;
    const status = await (args.memory ? leaks : report).run(shown);
    return hasProgramFailed ? 1 : status;
  },
});
