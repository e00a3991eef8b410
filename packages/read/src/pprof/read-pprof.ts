// A pprof file as a profile. docs/formats.md says what becomes of each part.
import { ensurePrintable, VM_STATES, type Warning } from '@ljprof/base';
import { isFreeLabelName, type Profile, RowBuilder, type RowLabels } from '@ljprof/profile';
import type { Label } from 'pprof-format';
import type { Chunks } from '../bytes/chunks';
import { ThreadSharer } from '../bytes/thread-sharer';
import { hasMemoryLayout, settleStacks } from '../folded/stacks';
import type { ReadContext } from '../input/context';
import { Locations } from './locations';
import { type Id, PprofMessage } from './message';
import { metricsFrom } from './sample-types';

const MOST_SAMPLE_TYPES = 32;
const MOST_LABEL_NAMES = 64;
const MOST_COMMENTS = 10;
/** Some 270,000 years: the most that a `Date` holds. */
const LATEST_TIME = 8.64e15;

/** `names` gathers those of the whole file. */
function labelsOf(message: PprofMessage, pairs: readonly Label[], names: Set<string>): RowLabels {
  const labels: RowLabels = {};
  for (const { key, str, num, numUnit } of pairs) {
    const given = ensurePrintable(message.text(key));
    const number = `${BigInt.asIntN(64, BigInt(num))} ${message.text(numUnit)}`.trim();
    const value = ensurePrintable(str ? message.text(str) : number);
    const state = given === 'vm_state' && VM_STATES.find((each) => each === value);
    if (state) labels.state = state;
    else if (given === 'callers' && (value === 'unknown' || value === 'estimated'))
      labels.callers = value;
    else {
      const name = isFreeLabelName(given) ? given : `pprof.${given}`;
      message.limit(names.add(name).size, MOST_LABEL_NAMES, 'names of labels');
      labels[name] = labels[name] ? `${labels[name]}, ${value}` : value;
    }
  }
  return labels;
}

function amountOf(message: PprofMessage, value: Id): number {
  if (value >= 2n ** 63n)
    throw message.damaged(
      'it has negative values, as a difference of two profiles has; give those two to `ljprof diff`',
    );
  message.limit(Number(value), Number.MAX_SAFE_INTEGER, 'for one value');
  return Number(value);
}

/** ljprof writes its title as the first comment, and then its caveats, which still hold. */
function warningsOf(message: PprofMessage, isEmpty: boolean): Warning[] {
  const { source, tables } = message;
  const comments = tables.comment
    .slice(1, 1 + MOST_COMMENTS)
    .map((index) => ensurePrintable(message.text(index)));
  return [
    ...comments.map((text) => ({ code: 'comment', message: `the file says: ${text}`, source })),
    ...(isEmpty ? [{ code: 'empty', message: 'the profile has no samples', source }] : []),
  ];
}

export async function profileOfPprof(
  message: PprofMessage,
  sharer?: ThreadSharer,
): Promise<Profile> {
  const { sampleType, timeNanos, durationNanos } = message.tables;
  if (sampleType.length === 0)
    throw message.damaged('it has no sample types, so it may be another kind of file');
  message.limit(sampleType.length, MOST_SAMPLE_TYPES, 'sample types');
  // The columns get their names once all their values are known.
  const columns = sampleType.map((_, at) => String(at));
  const locations = new Locations(message);
  const builder = new RowBuilder(columns);
  const labelNames = new Set<string>();
  let count = 0;
  for (const { locationId, value, label } of message.samples()) {
    if (++count % 1024 === 0) await sharer?.pauseIfDue();
    if (value.length !== columns.length)
      throw message.damaged('a sample has not one value for each sample type');
    if (!value.some(Boolean)) continue;
    const row = builder.row(locations.stackOf(locationId), labelsOf(message, label, labelNames));
    value.forEach((each, at) => builder.add(row, columns[at], amountOf(message, each)));
  }
  const { rows, values } = builder.finish();

  const counts = new Float64Array(locations.stacks.size);
  for (const stack of rows.stack) counts[stack] = 1;
  const written = {
    frames: locations.frames,
    stacks: locations.stacks.finish(),
    counts,
    hasCurrentLines: true,
  };
  const measured = metricsFrom(
    message,
    columns.map((name) => values[name] as Float64Array),
    hasMemoryLayout(written),
  );
  const { frames, stacks, stackOf } = settleStacks(
    written,
    measured.metrics?.[0].subject !== 'site',
  );
  const [startTime, duration] = [timeNanos, durationNanos].map((time) => {
    const milliseconds = Number(time) / 1e6;
    return milliseconds > 0 && milliseconds < LATEST_TIME ? milliseconds : undefined;
  });
  return {
    ...measured,
    frames,
    stacks,
    rows: { ...rows, stack: rows.stack.map((stack) => stackOf[stack]) },
    startTime,
    duration,
    dumps: [],
    inputs: [
      {
        name: message.source,
        format: 'pprof',
        complete: true,
        interval: measured.interval,
        duration,
      },
    ],
    warnings: warningsOf(message, rows.stack.length === 0),
  };
}

export async function readPprof(
  chunks: Chunks,
  name: string,
  context: ReadContext,
): Promise<Profile> {
  const message = await PprofMessage.read(chunks, name);
  return context.nameFrames(await profileOfPprof(message, new ThreadSharer(context.signal)));
}
