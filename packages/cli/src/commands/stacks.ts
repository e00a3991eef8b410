import { stacksReport, summarizeStacks } from '@ljprof/formats';
import { checkRecordOptions, readProfile, recordTarget } from '@ljprof/node';
import { parseAddress } from '@ljprof/remote';
import { defineCommand, usageError } from '../call/command';
import { JSON_OPTION } from '../call/options';
import { emitJson, emitText, outputStyle } from '../output/output';
import { PID_OPTION, USER_OPTION } from '../record/options';
import { passwordSource } from '../record/record-targets';
import { warn } from '../terminal/messages';

/** The stacks are the end of a recording that is just long enough for a few looks at the thread. */
const SECONDS = 0.05;

export const stacks = defineCommand({
  name: 'stacks',
  operands: '[ADDRESS]',
  summary: 'Show what every fiber of a running Tarantool is doing now',
  options: {
    ...PID_OPTION,
    'in-process': {
      type: 'boolean',
      describe: 'Read the stacks inside the server, and not from outside',
    },
    ...USER_OPTION,
    ...JSON_OPTION,
  },
  examples: [
    ['stacks app.control', 'A deadlock, or a leak of fibers'],
    ['stacks --pid 4711', 'The loop of a server that is stuck'],
  ],
  async run(args) {
    const { pid, user } = args;
    const targets = [...args.operands.map(parseAddress), ...(pid === undefined ? [] : [{ pid }])];
    if (targets.length !== 1) throw usageError('stacks needs one address, or --pid');
    // Otherwise `ps` would show a password in the address.
    process.title = 'ljprof stacks';
    const options = {
      stacks: true,
      seconds: SECONDS,
      inProcess: args['in-process'],
      user,
      password: passwordSource(),
    };
    checkRecordOptions(options, targets[0]);
    const profile = await recordTarget(targets[0], options, async (archive, warnings) => {
      warnings.forEach(warn);
      return readProfile(archive());
    });
    const source = profile.inputs?.[0].instance;
    for (const warning of profile.warnings)
      if (warning.code !== 'empty') warn({ ...warning, source });
    return args.json
      ? emitJson(summarizeStacks(profile), args)
      : emitText(stacksReport(profile, outputStyle({})), args);
  },
});
