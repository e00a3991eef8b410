import { infoReport } from '@ljprof/formats/report/info-report';
import { nameOf } from '@ljprof/node/input/source';
import { readProfile } from '@ljprof/node/read-profile';
import { LjprofError } from '@ljprof/parser';
import { defineCommand } from '../command';
import { warn } from '../messages';
import { JSON_OPTION, OUTPUT_OPTION, STRICT_OPTION } from '../options';
import { emitJson, emitText, outputStyle } from '../output';
import { withProgress } from '../progress';
import { sourceOf } from '../source-operand';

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
