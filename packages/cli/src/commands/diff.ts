import { LjprofError, printable } from '@ljprof/base';
import { diffTable, growthText } from '@ljprof/formats';
import { systemCode } from '@ljprof/node';
import { changesAbove, diffProfiles, type ProfileDiff } from '@ljprof/profile';
import { defineCommand, usageError } from '../call/command';
import {
  checkNumber,
  JSON_OPTION,
  METRIC_OPTION,
  OUTPUT_OPTION,
  PROFILE_OPTIONS,
  TOP_OPTION,
} from '../call/options';
import { loadProfile } from '../input/load';
import { emitJson, emitProfile, emitText, outputStyle } from '../output/output';
import { pictureFormat } from '../output/output-guard';
import { complain, note, warn } from '../terminal/messages';

const PAST_THRESHOLD = 3;
const KIND_NAMES = { cpu: 'a CPU profile', memory: 'a memory profile' };

/** Says what passed the threshold, and returns whether any of it is beyond noise. */
function tripsGate(diff: ProfileDiff, points: number): boolean {
  const above = changesAbove(diff, points);
  const [largest] = above;
  if (largest === undefined) return false;
  const real = above.filter(({ noise }) => !noise);
  for (const { name, before, after } of real) {
    complain(`${name} grew past --fail-above ${points}: ${growthText(diff, after - before)}`);
  }
  if (real.length === 0 && diff.sumBefore > 0) {
    note(
      `${largest.name} grew past --fail-above ${points}, but within noise; record for longer to tell`,
    );
  }
  return real.length > 0;
}

export const diff = defineCommand({
  name: 'diff',
  operands: 'BEFORE AFTER',
  summary: 'Show what changed between two dumps, or two folders of them',
  drawsPictures: true,
  options: {
    absolute: {
      type: 'boolean',
      describe: 'Compare amounts, not shares: for runs that did the same work',
    },
    'fail-above': {
      type: 'string',
      describe: 'Exit with 3 if a self share grew by more than this many points, and beyond noise',
      coerce: (text: string) =>
        checkNumber(
          'fail-above',
          'a percentage, such as 5',
          (value) => value >= 0,
        )(Number(text.trim().replace(/%$/, '') || NaN)),
    },
    ...TOP_OPTION,
    ...METRIC_OPTION,
    ...JSON_OPTION,
    output: {
      ...OUTPUT_OPTION.output,
      describe: 'Draw a differential flame graph in F.html or F.svg; any other file gets the text',
    },
    ...PROFILE_OPTIONS,
  },
  examples: [
    ['diff before.bin after.bin -o diff.html', 'The table, and a differential flame graph'],
    ['diff old.folded new.bin --fail-above 5', 'A gate for CI'],
  ],
  async run(args) {
    const { operands, absolute } = args;
    if (operands.every((operand) => operand === '-')) {
      throw usageError('only one side can be standard input');
    }
    const [first, second] = operands.map((operand) =>
      operand === '-' ? '<stdin>' : printable(operand),
    );
    const before = await loadProfile([operands[0]], args, { oneMetric: true });
    const after = await loadProfile([operands[1]], args, { oneMetric: true });
    if (before.kind !== after.kind) {
      const message = `cannot compare ${first}, ${KIND_NAMES[before.kind]}, with ${second}, ${KIND_NAMES[after.kind]}`;
      throw new LjprofError('mixed-kinds', message);
    }
    const result = diffProfiles(before, after, { metric: args.metric, absolute });
    const points = args['fail-above'];
    if (points !== undefined && !absolute && (result.sumBefore === 0 || result.sumAfter === 0)) {
      const source = result.sumBefore === 0 ? first : second;
      const message = 'this side is empty, so --fail-above has no shares to compare';
      if (args.strict) throw new LjprofError('empty', message, { source });
      warn({ source, message });
    }

    const format = pictureFormat(args.output);
    if (format !== undefined) {
      const title = `${first} → ${second}`;
      await emitProfile(
        after,
        { format, baseline: before, absolute, metric: result.metric, title },
        args,
      );
    }
    const text = format === undefined ? args : { operands, output: '-' };
    const written = args.json
      ? emitJson({ ...result, changes: result.changes.slice(0, args.top) }, text)
      : emitText(
          diffTable(result, {
            names: [first, second],
            top: args.top ?? 10,
            style: outputStyle(text),
          }),
          text,
        );
    // A reader that has had enough, as `head` does, must not turn a failed gate into a pass.
    await written.catch((error) => {
      if (systemCode(error.cause) !== 'EPIPE') throw error;
    });
    return points !== undefined && tripsGate(result, points) ? PAST_THRESHOLD : 0;
  },
});
