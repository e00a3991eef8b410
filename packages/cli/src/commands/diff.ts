import { LjprofError, printable } from '@ljprof/base';
import { diffTable } from '@ljprof/formats';
import {
  diffProfiles,
  kindName,
  mapValues,
  type Profile,
  type ProfileDiff,
  type Side,
} from '@ljprof/profile';
import { listNotices } from '@ljprof/views';
import { defineCommand, usageError } from '../call/command';
import {
  checkRange,
  FULL_SOURCE_OPTION,
  JSON_OPTION,
  METRIC_OPTION,
  OUTPUT_OPTION,
  PROFILE_OPTIONS,
  TOP_OPTION,
} from '../call/options';
import { checkThreshold, judgeDiff, tooShort } from '../gate/diff-gate';
import { applyFilters, type LoadArguments, readOperands } from '../input/load';
import { despiteClosedPipe, emitJson, emitProfile, emitText, outputStyle } from '../output/output';
import { pictureFormat } from '../output/output-guard';
import { checkPictureCall, PICTURE_OPTIONS, pictureOptions } from '../output/picture';
import { warn } from '../terminal/messages';

function emptyBaseline(
  { source: name = '' }: LjprofError,
  { kind, metrics, values }: Profile,
): Profile {
  const none = new Int32Array(0);
  return {
    kind,
    metrics,
    frames: [],
    stacks: { parent: none, frame: none },
    rows: { stack: none },
    values: mapValues(values, () => new Float64Array(0)),
    dumps: [],
    inputs: [{ name, format: 'folded', complete: true }],
    warnings: [
      {
        code: 'empty',
        message: 'the file is empty, and is taken for folded text with no stacks',
        source: name,
      },
    ],
  };
}

/** One dump on both sides is read once, so that two of its ranges can be compared through a pipe too. */
async function loadSides(
  operands: readonly string[],
  args: LoadArguments & { readonly output?: string },
  ranges: readonly (string | undefined)[],
): Promise<Profile[]> {
  // A page can switch between all the metrics.
  const oneMetric = pictureFormat(args.output) !== 'html' && 'alone';
  const read = (operand: string, taken: typeof ranges): Promise<Profile> =>
    readOperands(
      [operand],
      { ...args, range: ranges[0] ?? ranges[1] },
      { oneMetric, order: false, during: taken.map((range) => range ?? '..') },
    );
  const isOneDump = (operands[1] ?? operands[0]) === operands[0];
  const before = await read(operands[0], isOneDump ? ranges : [ranges[0]]).catch((error) => {
    // That is what `folded` writes for a dump with no samples.
    if (!isOneDump && error instanceof LjprofError && error.code === 'empty' && error.offset === 0)
      return error;
    throw error;
  });
  const after = isOneDump ? (before as Profile) : await read(operands[1], [ranges[1]]);
  const filtered = (side: Profile, at: number): Profile =>
    applyFilters(side, { ...args, range: ranges[at] });
  const sides = [
    before instanceof LjprofError ? emptyBaseline(before, after) : filtered(before, 0),
    filtered(after, 1),
  ];
  new Set(sides.flatMap(({ warnings }) => warnings)).forEach(warn);
  return sides;
}

/** Warns of a side that could not measure the metric, or under `strict` fails. */
function checkConclusive(diff: ProfileDiff, names: Record<Side, string>, strict?: boolean): void {
  for (const side of diff.inconclusive ?? []) {
    const [source, message] = [names[side], tooShort(side)];
    if (strict) throw new LjprofError('inconclusive', message, { source });
    warn({ source, message });
  }
}

export const diff = defineCommand({
  name: 'diff',
  operands: 'BEFORE [AFTER]',
  summary: 'Show what changed between two dumps, or two folders of them',
  drawsPictures: true,
  options: {
    absolute: {
      type: 'boolean',
      describe: 'Compare amounts, not shares: for runs that did the same work',
    },
    'fail-above': {
      type: 'string',
      describe:
        'Exit with 3 if a self share grew by more than this many points, and beyond noise; with 1 if that cannot be judged. For amounts of bytes it may be a size, such as 1MiB',
      coerce: checkThreshold,
    },
    'before-range': {
      type: 'string',
      describe: 'The stretch of BEFORE to compare, as for --range',
      coerce: checkRange,
    },
    'after-range': {
      type: 'string',
      describe: 'The stretch of AFTER, or of BEFORE if there is no AFTER',
      coerce: checkRange,
    },
    title: { type: 'string', describe: 'The heading; by default the names of the two sides' },
    ...PICTURE_OPTIONS,
    ...FULL_SOURCE_OPTION,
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
    ['diff monday.ljprof tuesday.ljprof', 'Of two heap snapshots: which holders grew'],
    ['diff cpu.bin --before-range ..60% --after-range 60%..65%', 'A spike against the calm'],
  ],
  async run(args) {
    checkPictureCall(args);
    const { operands, absolute } = args;
    const ranges = [args['before-range'] ?? args.range, args['after-range'] ?? args.range];
    if (operands.length === 1 && ranges[0] === ranges[1]) {
      throw usageError(
        'diff needs BEFORE AFTER, or one dump with --before-range and --after-range',
      );
    }
    const [first, second = first] = operands.map((operand) =>
      operand === '-' ? '<stdin>' : printable(operand),
    );
    const [before, after] = await loadSides(operands, args, ranges);
    if (before.kind !== after.kind) {
      const message = `cannot compare ${first}, a ${kindName(before.kind)}, with ${second}, a ${kindName(after.kind)}`;
      throw new LjprofError('mixed-kinds', message);
    }
    const result = diffProfiles(before, after, { metric: args.metric, absolute });
    const threshold = args['fail-above'];
    const names = { before: first, after: second };
    if (threshold === undefined) checkConclusive(result, names, args.strict);

    const comparing = { baseline: before, absolute: result.absolute, metric: result.metric };
    const notices = listNotices(after, comparing);
    // The table has it, and JSON has no place for it.
    if (args.json)
      for (const { kind, text } of notices) if (kind === 'prefixes') warn({ message: text });
    const format = pictureFormat(args.output);
    if (format !== undefined) {
      const title = args.title ?? `${first} → ${second}`;
      await emitProfile(
        after,
        { ...comparing, ...pictureOptions(args, before, after), format, title },
        args,
      );
    }
    const text = format === undefined ? args : { operands, output: '-' };
    const filters = (before.filters ?? after.filters) && {
      before: before.filters ?? [],
      after: after.filters ?? [],
    };
    const written = args.json
      ? emitJson({ ...result, changes: result.changes.slice(0, args.top), filters }, text)
      : emitText(
          diffTable(result, {
            names: [first, second],
            title: args.title && printable(args.title),
            notices,
            top: args.top ?? 10,
            style: outputStyle(text),
          }),
          text,
        );
    await despiteClosedPipe(written);
    return threshold === undefined ? 0 : judgeDiff(result, { before, after }, names, threshold);
  },
});
