import { formatBytes, LjprofError } from '@ljprof/base';
import { leakReport } from '@ljprof/formats';
import { findLeaks } from '@ljprof/profile';
import { howToTellText, tooShortText } from '@ljprof/views';
import { defineCommand } from '../call/command';
import { PAST_THRESHOLD } from '../call/exit';
import {
  checkSize,
  JSON_OPTION,
  OUTPUT_OPTION,
  PROFILE_OPTIONS,
  TOP_OPTION,
} from '../call/options';
import { loadProfile } from '../input/load';
import { despiteClosedPipe, emitJson, emitText, outputStyle } from '../output/output';
import { complain, warn } from '../terminal/messages';

export const leaks = defineCommand({
  name: 'leaks',
  operands: 'DUMP...',
  summary: 'Name the lines that leak, and show what outlived the garbage collector',
  options: {
    collected: {
      type: 'boolean',
      describe: 'Take it that the recording ends with collectgarbage(), and list all that is live',
    },
    'fail-above': {
      type: 'string',
      describe: 'Exit with 3 if the suspects hold more than this, such as 1MiB',
      coerce: checkSize('fail-above'),
    },
    ...TOP_OPTION,
    ...JSON_OPTION,
    ...OUTPUT_OPTION,
    ...PROFILE_OPTIONS,
  },
  examples: [
    ['leaks mem.bin --source-root .', 'The leaking lines, with their functions'],
    ['leaks soak.ljprof --fail-above 1MiB --strict', 'A gate for CI'],
  ],
  async run(args) {
    const profile = await loadProfile(args.operands, args, { order: false });
    const { conclusive, suspects, sites } = findLeaks(profile, args);
    const limit = args['fail-above'];
    if (!conclusive && args.strict && limit !== undefined)
      throw new LjprofError('inconclusive', `${tooShortText(profile)} ${howToTellText(profile)}`);
    if (!conclusive && (limit !== undefined || args.json)) warn({ message: tooShortText(profile) });

    const { filters } = profile;
    await despiteClosedPipe(
      args.json
        ? emitJson(
            {
              conclusive,
              suspects: suspects.slice(0, args.top),
              sites: sites.slice(0, args.top),
              filters,
            },
            args,
          )
        : emitText(leakReport(profile, args.top ?? 10, outputStyle(args), args.collected), args),
    );
    const held = suspects.reduce((sum, { bytes }) => sum + bytes, 0);
    if (limit === undefined || held <= limit) return 0;
    complain(
      `the suspects hold ${formatBytes(held)}, which is past --fail-above ${formatBytes(limit)}`,
    );
    return PAST_THRESHOLD;
  },
});
