import { LjprofError } from '@ljprof/base';
import { infoReport, recordingFacts } from '@ljprof/formats';
import { nameOf, readProfile } from '@ljprof/node';
import { defineCommand } from '../call/command';
import { JSON_OPTION, OUTPUT_OPTION, STRICT_OPTION } from '../call/options';
import { sourceOf } from '../input/source-operand';
import { emitJson, emitText, outputStyle } from '../output/output';
import { warn } from '../terminal/messages';
import { withProgress } from '../terminal/progress';

const ONLY_TOTALS = { heapAnalysis: false, order: false, totalsOnly: true, isCommand: true };

export const info = defineCommand({
  name: 'info',
  operands: 'DUMP',
  summary: 'Show the format and the totals of a dump or a recording',
  options: { ...JSON_OPTION, ...OUTPUT_OPTION, ...STRICT_OPTION },
  async run(args) {
    const source = sourceOf(args.operands[0]);
    const profile = await withProgress((onProgress) =>
      readProfile(source, { ...ONLY_TOTALS, onProgress, strict: args.strict }),
    );
    const { dumps, inputs = [] } = profile;
    const refuse = (what: string): never => {
      throw new LjprofError('not-a-dump', `this is ${what}; \`ljprof report\` reads it`, {
        source: nameOf(source),
      });
    };
    if (inputs.length > 1) refuse(`an archive of ${inputs.length} inputs, not one dump`);
    if (inputs[0].format === 'folded') refuse('folded text, not a dump');
    if (inputs[0].format === 'pprof') refuse('a pprof profile, not a dump');
    profile.warnings.forEach(warn);
    const recording = recordingFacts(profile);
    const { name, complete } = inputs[0];
    return args.json
      ? emitJson(
          { ...(dumps[0] ?? { kind: recording.engine, name, complete }), ...recording },
          args,
        )
      : emitText([infoReport(profile, outputStyle(args))], args);
  },
});
