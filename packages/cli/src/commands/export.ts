import { whyNoOrder } from '@ljprof/profile';
import { defineCommand } from '../call/command';
import { FULL_SOURCE_OPTION, METRIC_OPTION, OUTPUT_OPTION, PROFILE_OPTIONS } from '../call/options';
import { loadProfile } from '../input/load';
import { emitProfile } from '../output/output';
import { note } from '../terminal/messages';

export const exportCommand = defineCommand({
  name: 'export',
  operands: 'DUMP...',
  summary: 'Convert for pprof, speedscope, the Firefox Profiler, Chrome or a spreadsheet',
  options: {
    to: {
      type: 'string',
      choices: ['pprof', 'speedscope', 'firefox', 'chrome', 'heapsnapshot', 'csv'],
      demandOption: true,
      describe: 'The format',
    },
    ...OUTPUT_OPTION,
    ...METRIC_OPTION,
    ...FULL_SOURCE_OPTION,
    ...PROFILE_OPTIONS,
  },
  examples: [
    ['export cpu.bin --to pprof -o cpu.pb.gz', 'For go tool pprof'],
    ['export mem.bin --to speedscope -o mem.json', 'With a view of every metric'],
    ['export cpu.bin --to chrome -o cpu.cpuprofile', "For DevTools' Performance panel"],
    ['export cpu.bin --to csv -o cpu.csv', 'The table of functions'],
    ['export heap.ljprof --to heapsnapshot -o app.heapsnapshot', "For DevTools' Memory panel"],
  ],
  async run(args) {
    const { to: format, metric, interval } = args;
    const hasTimeline = format !== 'pprof' && format !== 'csv';
    const profile = await loadProfile(args.operands, args, {
      oneMetric: format === 'pprof',
      order: hasTimeline,
      heapGraph: format === 'heapsnapshot',
    });
    await emitProfile(profile, { format, metric, interval }, args);
    if (!hasTimeline || profile.order || profile.kind === 'heap') return;
    note(`${whyNoOrder(profile)}, so the samples are sorted by stack`);
  },
});
