// What every output says when a memory profile cannot clear its process, and what to do about it.
import { formatBytes, formatPlural } from '@ljprof/base';
import {
  briefRecordings,
  durationText,
  hasLostEvents,
  hasSymbolFlood,
  isConclusive,
  longerText,
  type Profile,
  type RecordingVerdict,
} from '@ljprof/profile';

const MOST_NAMES = 3;
/** What `record --memory` takes at least, unless it is told otherwise. */
const USUAL_MILLISECONDS = 30_000;
/** Two full collections take about 2 ms for each MB of the heap. */
const PAUSE_MILLISECONDS_A_BYTE = 2e-6;
const LONGEST_SILENT_PAUSE = 100;
/** The rate of events varies, so the size to ask for has some room to spare. */
const SIZE_MARGIN = 1.2;
/** Past this, waiting for the collector is no advice. */
const LONGEST_WAIT = 24 * 3_600_000;

function withCause({ leaks }: Profile, cause: RecordingVerdict['cause']): RecordingVerdict[] {
  return leaks?.recordings.filter((recording) => recording.cause === cause) ?? [];
}

function namesOf(recordings: readonly RecordingVerdict[]): { names: string; is: string } {
  const all = [...new Set(recordings.map(({ name }) => name))];
  const more = all.length > MOST_NAMES ? ` and ${all.length - MOST_NAMES} more` : '';
  return { names: all.slice(0, MOST_NAMES).join(', ') + more, is: all.length > 1 ? 'are' : 'is' };
}

function fewSweepsText(short: readonly RecordingVerdict[]): string {
  const { names, is } = namesOf(short);
  const sweeps = Math.max(...short.map((recording) => recording.sweeps));
  const seen = `${short.length > 1 && sweeps > 0 ? 'at most ' : ''}${formatPlural(sweeps, 'sweep')} of the collector`;
  return `${names} ${is} too short to tell a leak from garbage (${seen} seen)`;
}

function damageText(damaged: readonly RecordingVerdict[]): string {
  const { names, is } = namesOf(damaged);
  return `${names} ${is} damaged, and what is left cannot tell a leak from garbage`;
}

function rangeText([{ stretches }]: readonly RecordingVerdict[]): string {
  const end = Math.round(100 * (stretches.at(-1)?.to ?? 0));
  const part = end < 100 ? `, its first ${end}%` : '';
  return `the range holds nothing of the part of the recording that could be judged${part}`;
}

/** Why survivors could not be told from garbage. */
export function tooShortText(profile: Profile): string {
  const texts = (
    [
      ['sweeps', fewSweepsText],
      ['damage', damageText],
      ['range', rangeText],
    ] as const
  ).flatMap(([cause, textOf]) => {
    const recordings = withCause(profile, cause);
    return recordings.length > 0 ? textOf(recordings) : [];
  });
  return `Not conclusive: ${texts.join('; ')}.`;
}

/** What full collections cost, unless the heaps are known to be small. */
function pauseText(recordings: readonly RecordingVerdict[]): string {
  const heaps = recordings.map(({ process }) => process?.luaHeap ?? NaN);
  const pause = Math.max(...heaps) * PAUSE_MILLISECONDS_A_BYTE;
  if (Number.isNaN(pause))
    return ', which freezes the process for about 2 ms for each MB of its Lua heap';
  return pause > LONGEST_SILENT_PAUSE
    ? `, which would freeze the server for about ${durationText(pause)}`
    : '';
}

/** The options for a recording that takes that long. */
function optionsFor({ process }: RecordingVerdict, milliseconds: number): string {
  const { sizeLimit = 0, duration = 0 } = process ?? {};
  const mebibytes = (SIZE_MARGIN * sizeLimit * milliseconds) / (duration || 1) / 2 ** 20;
  const size = sizeLimit > 0 ? ` --max-size ${Math.ceil(mebibytes)}MiB` : '';
  return `--seconds ${Math.ceil(milliseconds / 1000)}${size}`;
}

/** From the heap's size, and the rate at which the process allocates. */
function waitText(profile: Profile, short: readonly RecordingVerdict[]): string {
  const timeOf = ({ process, moreToRecord = 1 }: RecordingVerdict): number =>
    (process?.duration ?? 0) * (1 + moreToRecord);
  const [slowest] = [...short].sort((a, b) => timeOf(b) - timeOf(a));
  const luaHeap = slowest.process?.luaHeap;
  const more = Math.max(...short.map(({ moreToRecord = 1 }) => moreToRecord));
  if (luaHeap === undefined) {
    // With no sweep, nothing says how far off the first one is.
    const isLeast = short.some(({ sweeps }) => sweeps === 0);
    return `Record ${longerText(profile, more, isLeast ? 'at least' : 'about')}`;
  }
  const time = Math.max(timeOf(slowest), USUAL_MILLISECONDS);
  const basis = `The collector runs when the Lua heap has doubled. With a heap of ${formatBytes(luaHeap)}, and at this rate of allocation, it takes about ${durationText(time)} to tell.`;
  return time > LONGEST_WAIT
    ? `${basis} Record when the server is busier`
    : `${basis} Record for that long (${optionsFor(slowest, time)})`;
}

/** What to do about `tooShortText`. With the flood, a longer recording would only stall the server for longer. */
function howToTellText(profile: Profile): string {
  const why = 'A block has outlived the collector only when two whole sweeps have left it alone.';
  const short = withCause(profile, 'sweeps');
  if (withCause(profile, 'range').length > 0) return `${why} Choose an earlier or a wider range.`;
  if (hasSymbolFlood(profile))
    return `${why} Record with \`ljprof record --memory\`, which avoids the flood, and goes on until it can tell.`;
  if (short.length === 0)
    return 'Frees are lost with the damaged bytes, so the blocks that were live then prove nothing. Get a whole copy, or record again.';
  const [wait, pause] = [waitText(profile, short), pauseText(short)];
  return short.every(({ process }) => process)
    ? `${why} ${wait}, or end with two full collections (--collect)${pause}.`
    : `${why} ${wait}, or call collectgarbage() twice just before misc.memprof.stop()${pause}. \`ljprof record --memory\` goes on until it can tell.`;
}

function briefText(brief: readonly RecordingVerdict[]): string {
  const durationOf = ({ process }: RecordingVerdict): number => process?.duration ?? 0;
  const [briefest] = [...brief].sort((a, b) => durationOf(a) - durationOf(b));
  const time = `${brief.length > 1 ? 'as little as' : 'only'} ${durationText(durationOf(briefest))}`;
  return `${namesOf(brief).names} watched for ${time}, which is too short to rule out a leak that comes now and then. Record for longer (${optionsFor(briefest, USUAL_MILLISECONDS)}).`;
}

/** Every reason why a leak in the Lua heap may not have shown, each in a paragraph with its remedy. */
export function doubtTexts(profile: Profile): string[] {
  const brief = briefRecordings(profile);
  const isLossTold = withCause(profile, 'damage').length > 0;
  return [
    !isConclusive(profile) && `${tooShortText(profile)} ${howToTellText(profile)}`,
    brief.length > 0 && briefText(brief),
    hasLostEvents(profile) &&
      !isLossTold &&
      'Part of the input is cut off, damaged or unreadable, and a leak may lie in what was lost.',
  ].filter((text) => text !== false);
}
