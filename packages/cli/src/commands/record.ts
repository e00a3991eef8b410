import { checkRecordOptions } from '@ljprof/node';
import { parseAddress } from '@ljprof/remote';
import { defineCommand, usageError } from '../call/command';
import { checkNumber, checkSize, JSON_OPTION, TOP_OPTION } from '../call/options';
import { destinationsOf } from '../record/destinations';
import { recordServers } from '../record/record-servers';
import { leaks } from './leaks';
import { report } from './report';

export const record = defineCommand({
  name: 'record',
  operands: 'ADDRESS...',
  summary: 'Record a running Tarantool, and show where the time or the memory went',
  options: {
    output: {
      alias: 'o',
      type: 'string',
      describe: 'The .ljprof file to write, or a folder; by default a new file in this one',
    },
    seconds: {
      type: 'number',
      describe: 'How long to record: 30, or with --memory at most 300',
      coerce: checkNumber('seconds', 'a number of seconds above 0', (value) => value > 0),
    },
    interval: {
      type: 'number',
      describe: 'Milliseconds between samples; 10 by default',
      coerce: checkNumber('interval', 'a number of milliseconds above 0', (value) => value > 0),
    },
    native: {
      type: 'boolean',
      describe: 'Take native stacks too, with sysprof, which can crash the server',
    },
    memory: {
      type: 'boolean',
      describe: 'Record allocations until leaks can be told from garbage',
    },
    collect: {
      type: 'boolean',
      describe: 'End --memory with two full collections, which stall the server',
    },
    user: {
      type: 'string',
      describe: 'Who logs in to a binary port. The password is LJPROF_PASSWORD, or is asked for',
    },
    'max-size': {
      type: 'string',
      describe: 'Stop at this much data; 512MiB by default',
      coerce: checkSize('max-size'),
    },
    'no-sources': { type: 'boolean', describe: 'Leave the Lua source out of the recording' },
    yes: { type: 'boolean', describe: 'Accept a risk to the server without being asked' },
    strict: { type: 'boolean', describe: 'Fail if any server gives no whole recording' },
    ...TOP_OPTION,
    ...JSON_OPTION,
  },
  examples: [
    ['record app.control', 'CPU for 30 s, then the report'],
    ['record ops@db1:3301 --memory', 'Allocations, then the leaks'],
    ['record db1:3301 db2:3301 -o cluster/', 'Several at once, then the merged report'],
  ],
  async run(args) {
    const { seconds, interval, collect, user, strict, top, json } = args;
    if (args.native && args.memory)
      throw usageError('--native and --memory cannot be recorded at once');
    const addresses = args.operands.map(parseAddress);
    // Otherwise `ps` would show it for as long as the recording runs.
    if (addresses.some(({ password }) => password)) process.title = 'ljprof record';
    const mode = args.memory ? 'memory' : args.native ? 'native' : 'cpu';
    const options = {
      mode,
      seconds,
      interval,
      collect,
      user,
      strict,
      maxSize: args['max-size'],
      sources: !args['no-sources'],
      acceptRisk: args.yes,
    } as const;
    checkRecordOptions(options);
    const paths = destinationsOf(addresses, mode, args.output);
    const operands = await recordServers(addresses, paths, options);
    return (args.memory ? leaks : report).run({ operands, top, json, strict } as never);
  },
});
