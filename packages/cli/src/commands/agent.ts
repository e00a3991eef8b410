import { AGENT_SOURCE } from '@ljprof/agent';
import { defineCommand } from '../call/command';
import { OUTPUT_OPTION } from '../call/options';
import { emitText } from '../output/output';

export const agent = defineCommand({
  name: 'agent',
  operands: '',
  summary: 'Print the Lua module that records, for a process that `record` cannot reach',
  options: OUTPUT_OPTION,
  examples: [['agent -o ljprof.lua', "Then require('ljprof').start({path = 'cpu.samples'})"]],
  run: (args) => emitText([AGENT_SOURCE], args),
});
