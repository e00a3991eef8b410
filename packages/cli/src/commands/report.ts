import { cpuReport, memoryReport, summarizeCpu, summarizeMemory } from '@ljprof/formats';
import { defineCommand } from '../call/command';
import {
  INTERVAL_OPTION,
  JSON_OPTION,
  METRIC_OPTION,
  OUTPUT_OPTION,
  PROFILE_OPTIONS,
  TOP_OPTION,
} from '../call/options';
import { filtersOf, loadProfile } from '../input/load';
import { emitJson, emitReport, outputStyle } from '../output/output';

export const report = defineCommand({
  name: 'report',
  operands: 'DUMP...',
  summary: 'Show where the time or the memory went (the default)',
  options: {
    ...TOP_OPTION,
    ...METRIC_OPTION,
    ...INTERVAL_OPTION,
    ...JSON_OPTION,
    ...OUTPUT_OPTION,
    ...PROFILE_OPTIONS,
  },
  examples: [
    ['cpu.bin --source-root .', 'The hottest functions, by name'],
    ['mem.bin --metric peak_space', 'What filled the heap at its worst'],
  ],
  async run(args) {
    const profile = await loadProfile(args.operands, args);
    const { metric, interval, json } = args;
    // The memory report has a table for each metric, so each is shorter.
    const top = args.top ?? (profile.kind === 'memory' && !metric && !json ? 5 : 10);
    const isCpu = profile.kind === 'cpu';
    if (json)
      return emitJson(
        isCpu ? summarizeCpu(profile, top) : summarizeMemory(profile, top, metric),
        args,
      );
    const style = outputStyle(args);
    const text = isCpu
      ? cpuReport(profile, top, style, interval)
      : memoryReport(profile, top, style, metric);
    return emitReport(text, filtersOf(args), args);
  },
});
