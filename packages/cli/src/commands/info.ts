import { LjprofError } from '@ljprof/base';
import { infoReport } from '@ljprof/formats';
import { nameOf, readProfile } from '@ljprof/node';
import { defineCommand } from '../call/command';
import { JSON_OPTION, OUTPUT_OPTION, STRICT_OPTION } from '../call/options';
import { sourceOf } from '../input/source-operand';
import { emitJson, emitText, outputStyle } from '../output/output';
import { warn } from '../terminal/messages';
import { withProgress } from '../terminal/progress';

export const info = defineCommand({
  name: 'info',
  operands: 'DUMP',
  summary: "Show a dump's format and totals",
  options: { ...JSON_OPTION, ...OUTPUT_OPTION, ...STRICT_OPTION },
  async run(args) {
    const source = sourceOf(args.operands[0]);
    const { dumps, warnings } = await withProgress((onProgress) =>
      readProfile(source, { onProgress, strict: args.strict, heapAnalysis: false }),
    );
    if (dumps.length === 0) {
      throw new LjprofError(
        'not-a-dump',
        'this is folded text, not a dump; `ljprof report` reads it',
        { source: nameOf(source) },
      );
    }
    warnings.forEach(warn);
    return args.json
      ? emitJson(dumps[0], args)
      : emitText([infoReport(dumps[0], outputStyle(args))], args);
  },
});
