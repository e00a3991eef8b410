import { cpuReport } from '@ljprof/formats/report/cpu-report';
import { summarizeCpu } from '@ljprof/formats/report/cpu-summary';
import { memoryReport } from '@ljprof/formats/report/memory-report';
import { summarizeMemory } from '@ljprof/formats/report/memory-summary';
import { defineCommand } from '../command';
import { filtersOf, loadProfile } from '../load';
import {
  INTERVAL_OPTION,
  JSON_OPTION,
  METRIC_OPTION,
  OUTPUT_OPTION,
  PROFILE_OPTIONS,
  TOP_OPTION,
} from '../options';
import { emitJson, emitReport, outputStyle } from '../output';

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
