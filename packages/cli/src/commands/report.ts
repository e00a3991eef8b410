import { groupSection, reportOf } from '@ljprof/formats';
import { totalsBy } from '@ljprof/profile';
import { defineCommand } from '../call/command';
import {
  JSON_OPTION,
  METRIC_OPTION,
  OUTPUT_OPTION,
  PROFILE_OPTIONS,
  TOP_OPTION,
} from '../call/options';
import { loadProfile } from '../input/load';
import { emitJson, emitText, outputStyle } from '../output/output';

const MOST_GROUPS = 15;

export const report = defineCommand({
  name: 'report',
  operands: 'DUMP...',
  summary: 'Show where the time or the memory went (the default)',
  options: {
    ...TOP_OPTION,
    ...METRIC_OPTION,
    ...JSON_OPTION,
    ...OUTPUT_OPTION,
    ...PROFILE_OPTIONS,
    by: {
      ...PROFILE_OPTIONS.by,

      describe:
        'Add the totals of each file, module (a rock or library), request, fiber or instance, or of a label of a pprof file',
    },
  },
  examples: [
    ['cpu.bin --source-root .', 'The hottest functions, by name'],
    ['cpu.bin --by module', 'Your code, a rock, or Tarantool?'],
    ['mem.bin --metric peak_space', 'What filled the heap at its worst'],
  ],
  async run(args) {
    const { metric, json, by } = args;
    // Files and modules group the totals, and leave the stacks alone.
    const label = by === 'file' || by === 'module' ? undefined : by;
    const profile = await loadProfile(args.operands, { ...args, by: label }, { order: 'cpu' });
    const shown = reportOf(profile, args);
    const groups = by ? totalsBy(profile, by, metric).slice(0, args.top ?? MOST_GROUPS) : undefined;
    if (json) return emitJson({ ...shown.summary(), by, groups, filters: profile.filters }, args);
    const style = outputStyle(args);
    const section = by && groups && groupSection(profile, { by, groups, metric }, style);
    return emitText(shown.text(style, section), args);
  },
});
