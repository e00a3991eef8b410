import { leakReport } from '@ljprof/formats';
import { findLeaks } from '@ljprof/profile';
import { defineCommand } from '../call/command';
import { JSON_OPTION, OUTPUT_OPTION, PROFILE_OPTIONS, TOP_OPTION } from '../call/options';
import { filtersOf, loadProfile } from '../input/load';
import { emitJson, emitReport, outputStyle } from '../output/output';

export const leaks = defineCommand({
  name: 'leaks',
  operands: 'DUMP...',
  summary: 'Show what outlived the garbage collector',
  options: {
    collected: {
      type: 'boolean',
      describe: 'Take it that the recording ends with collectgarbage(), and list all that is live',
    },
    ...TOP_OPTION,
    ...JSON_OPTION,
    ...OUTPUT_OPTION,
    ...PROFILE_OPTIONS,
  },
  examples: [['leaks mem.bin --source-root .', 'The leaking lines, with their functions']],
  async run(args) {
    const profile = await loadProfile(args.operands, args);
    const { conclusive, sites } = findLeaks(profile, args);
    if (args.json) return emitJson({ conclusive, sites: sites.slice(0, args.top) }, args);
    const text = leakReport(profile, args.top ?? 10, outputStyle(args), args.collected);
    return emitReport(text, filtersOf(args), args);
  },
});
