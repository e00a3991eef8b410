import { cpuReport } from '@ljprof/formats/report/cpu-report';
import { summarizeCpu } from '@ljprof/formats/report/cpu-summary';
import { memoryReport } from '@ljprof/formats/report/memory-report';
import { summarizeMemory } from '@ljprof/formats/report/memory-summary';
import { defineCommand } from '../command';
import { loadProfile } from '../load';
import {
  INTERVAL_OPTION,
  JSON_OPTION,
  METRIC_OPTION,
  OUTPUT_OPTION,
  PROFILE_OPTIONS,
  TOP_OPTION,
} from '../options';
import { emitJson, emitText, outputStyle } from '../output';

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
    if (profile.kind === 'cpu') {
      return json
        ? emitJson(summarizeCpu(profile, top), args)
        : emitText(cpuReport(profile, top, outputStyle(args), interval), args);
    }
    return json
      ? emitJson(summarizeMemory(profile, top, metric), args)
      : emitText(memoryReport(profile, top, outputStyle(args), metric), args);
  },
});
