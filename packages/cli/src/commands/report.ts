import {
  cpuReport,
  groupSection,
  memoryReport,
  summarizeCpu,
  summarizeMemory,
} from '@ljprof/formats';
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
      choices: ['file', 'module', 'fiber', 'instance'],
      describe:
        'Add the totals of each file, each rock or library, or each fiber or server of a recording',
    },
  },
  examples: [
    ['cpu.bin --source-root .', 'The hottest functions, by name'],
    ['cpu.bin --by module', 'Your code, a rock, or Tarantool?'],
    ['mem.bin --metric peak_space', 'What filled the heap at its worst'],
  ],
  async run(args) {
    const { metric, json, by } = args;
    const profile = await loadProfile(args.operands, args, { order: 'cpu' });
    const isCpu = profile.kind === 'cpu';
    // The memory report has a table for each metric, so each is shorter.
    const top = args.top ?? (!isCpu && !metric && !json ? 5 : 10);
    const groups = by ? totalsBy(profile, by, metric).slice(0, args.top ?? MOST_GROUPS) : undefined;
    if (json) {
      const summary = isCpu ? summarizeCpu(profile, top) : summarizeMemory(profile, top, metric);
      return emitJson({ ...summary, by, groups, filters: profile.filters }, args);
    }
    const style = outputStyle(args);
    const section = by && groups && groupSection(profile, { by, groups, metric }, style);
    const text = isCpu
      ? cpuReport(profile, top, style, section)
      : memoryReport(profile, top, style, metric, section);
    return emitText(text, args);
  },
});
