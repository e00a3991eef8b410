import { formatBytes, LjprofError } from '@ljprof/base';
import { leakReport } from '@ljprof/formats';
import { checkHasLeaks, findLeaks, type Leaks, type Profile, sawEnough } from '@ljprof/profile';
import { doubtTexts } from '@ljprof/views';
import { defineCommand } from '../call/command';
import { PAST_THRESHOLD } from '../call/exit';
import {
  checkSize,
  JSON_OPTION,
  OUTPUT_OPTION,
  PROFILE_OPTIONS,
  TOP_OPTION,
} from '../call/options';
import { applyFilters, readOperands } from '../input/load';
import { despiteClosedPipe, emitJson, emitText, outputStyle } from '../output/output';
import { complain, warn } from '../terminal/messages';

/** Exits with 3 if the suspects hold more than the limit, and passes only where it can tell that they do not. */
function gate(profile: Profile, { suspects, growth = [] }: Leaks, limit: number): number {
  const held = suspects.reduce((sum, { bytes }) => sum + bytes, 0);
  const option = `--fail-above ${formatBytes(limit)}`;
  if (held > limit) {
    complain(`the suspects hold ${formatBytes(held)}, which is past ${option}`);
    return PAST_THRESHOLD;
  }
  // What fibers hold is not known.
  const unplaced = growth.reduce(
    (sum, { what, amount }) => sum + (what === 'fibers' ? Infinity : amount),
    0,
  );
  if (sawEnough(profile) && held + unplaced <= limit) return 0;
  const reasons = [...growth.map(({ evidence }) => evidence), ...doubtTexts(profile)];
  throw new LjprofError('inconclusive', `${option} could not be judged. ${reasons.join(' ')}`);
}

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
      describe:
        'Exit with 3 if the suspects hold more than this, such as 1MiB; with 1 if it cannot tell',
      coerce: checkSize('fail-above'),
    },
    ...TOP_OPTION,
    ...JSON_OPTION,
    ...OUTPUT_OPTION,
    ...PROFILE_OPTIONS,
  },
  examples: [
    ['leaks mem.bin --source-root .', 'The leaking lines, with their functions'],
    ['leaks soak.ljprof --fail-above 1MiB', 'A gate for CI'],
  ],
  async run(args) {
    const whole = await readOperands(args.operands, args, { order: false });
    checkHasLeaks(whole);
    const profile = applyFilters(whole, args);
    profile.warnings.forEach(warn);
    const found = findLeaks(profile, args);
    const { conclusive, suspects, growth, sites } = found;
    const limit = args['fail-above'];
    if (!conclusive && args.json && limit === undefined)
      for (const message of doubtTexts(profile)) warn({ message });

    const { filters } = profile;
    await despiteClosedPipe(
      args.json
        ? emitJson(
            {
              conclusive,
              suspects: suspects.slice(0, args.top),
              growth,
              sites: sites.slice(0, args.top),
              filters,
            },
            args,
          )
        : emitText(leakReport(profile, args.top ?? 10, outputStyle(args), args.collected), args),
    );
    return limit === undefined ? 0 : gate(profile, found, limit);
  },
});
