import { defineCommand } from '../call/command';
import { METRIC_OPTION, OUTPUT_OPTION, PROFILE_OPTIONS } from '../call/options';
import { loadProfile } from '../input/load';
import { emitProfile } from '../output/output';

export const folded = defineCommand({
  name: 'folded',
  operands: 'DUMP...',
  summary: 'Print folded stacks, for flamegraph.pl, inferno or speedscope',
  options: { ...METRIC_OPTION, ...OUTPUT_OPTION, ...PROFILE_OPTIONS },
  examples: [['folded cpu.bin --frames lua', 'Only the Lua frames']],
  async run(args) {
    const profile = await loadProfile(args.operands, args, { oneMetric: 'alone', order: false });
    return emitProfile(profile, { format: 'folded', metric: args.metric }, args);
  },
});
