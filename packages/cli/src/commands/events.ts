import type { Warning } from '@ljprof/base';
import { readEventBatches } from '@ljprof/node';
import { defineCommand } from '../call/command';
import { FULL_SOURCE_OPTION, OUTPUT_OPTION, STRICT_OPTION } from '../call/options';
import { sourceOf } from '../input/source-operand';
import { emitFrom, isStandardOutput } from '../output/output';
import { warn } from '../terminal/messages';
import { withProgress } from '../terminal/progress';

export const events = defineCommand({
  name: 'events',
  operands: 'DUMP',
  summary: 'Print each event as recorded, one JSON object a line',
  options: {
    symbols: { type: 'boolean', describe: 'Print symbol definitions too' },
    ...FULL_SOURCE_OPTION,
    ...OUTPUT_OPTION,
    ...STRICT_OPTION,
  },
  async run(args) {
    const { blankedEvent, eventLines } = await import('../output/event-lines');
    const source = sourceOf(args.operands[0]);
    const warnings: Warning[] = [];
    await withProgress((onProgress) =>
      emitFrom(async function* (signal) {
        const batches = readEventBatches(source, {
          signal,
          symbols: args.symbols,
          strict: args.strict,
          // On standard output the events, or what a pipe makes of them, may share the terminal.
          onProgress: isStandardOutput(args) ? undefined : onProgress,
          onWarning: (warning) => warnings.push(warning),
        });
        const isBlanked = args.symbols && !args['full-source'];
        for await (const batch of batches)
          if (batch.length > 0) yield eventLines(isBlanked ? batch.map(blankedEvent) : batch);
      }, args),
    );
    warnings.forEach(warn);
  },
});
