// The verdict on a memory profile, and what it is a verdict on.
import { formatBytes, formatCount, formatPlural } from '@ljprof/base';
import {
  durationText,
  type Growth,
  inputsOf,
  type Leaks,
  type ProcessMemory,
  type Profile,
} from '@ljprof/profile';

/** Tarantool's own Lua takes about half of this, so a smaller heap holds too little for its age to be the news. */
const LARGE_HEAP = 8 * 2 ** 20;

const GROWTHS: Readonly<Record<Growth['what'], (amount: number) => string>> = {
  resident: (amount) => `memory outside the Lua heap grew by at least ${formatBytes(amount)}`,
  arenas: (amount) => `Tarantool's arenas grew by ${formatBytes(amount)}`,
  fibers: (amount) => `fibers grew by ${formatCount(amount)}`,
  luaHeap: (amount) => `the Lua heap gained ${formatBytes(amount)} that could not be judged`,
};

function growthPhrases(growth: readonly Growth[]): string[] {
  const amounts = new Map<Growth['what'], number>();
  for (const { what, amount } of growth) amounts.set(what, (amounts.get(what) ?? 0) + amount);
  return Array.from(amounts, ([what, amount]) => GROWTHS[what](amount));
}

/** For how long it watched, if every recording says. Of several it is the shortest time. */
function timePhrase({ leaks }: Profile): string {
  const durations = leaks?.recordings.map(({ process }) => process?.duration ?? NaN) ?? [];
  const least = Math.min(...durations);
  if (!Number.isFinite(least)) return '';
  return `${durationText(least)}${durations.length > 1 ? ' or more each' : ''}`;
}

/** The bytes of the Lua heap that were there before the recording, where that is known. */
function olderBytes({ leaks, dumps: [dump] }: Profile): number | undefined {
  const luaHeap = leaks?.recordings.length === 1 ? leaks.recordings[0].process?.luaHeap : undefined;
  if (luaHeap === undefined || dump.kind !== 'memprof') return undefined;
  return Math.max(0, luaHeap - dump.liveBytes);
}

/** It says "no leak" only of what could be judged. */
function noLeakText(profile: Profile): string {
  const { leaks, filters = [] } = profile;
  const recordings = leaks?.recordings ?? [];
  const judged = Math.round(100 * Math.min(...recordings.map((recording) => recording.judged)));
  const isRange = filters.some(({ option }) => option === 'range');
  const isFiltered = filters.some(({ option }) => option !== 'range');
  const time = timePhrase(profile);
  const whole = isRange ? 'the range' : `${recordings.length > 1 ? 'each' : 'the'} recording`;
  const older = olderBytes(profile) ?? 0;
  const parts = [
    isFiltered && 'among the sites that the filters leave',
    time && !isRange && `in ${time}`,
    judged < 100 ? `in the ${judged}% of ${whole} that could be judged` : isRange && `in ${whole}`,
  ].filter(Boolean);
  const claim = `${older >= LARGE_HEAP ? 'no new leak' : 'no leak'} ${parts.join(', ')}`.trimEnd();
  return older >= LARGE_HEAP
    ? `${claim}; ${formatBytes(older)} of the Lua heap is older, and was not judged`
    : claim;
}

/** The verdict in one line. It leads with what grew. */
export function leakVerdict(
  profile: Profile,
  { conclusive, suspects, growth = [] }: Leaks,
): string {
  if (conclusive && suspects.length === 0) return noLeakText(profile);
  const time = timePhrase(profile);
  const doubt = suspects.every(({ young }) => young) ? ', too young to judge' : '';
  const found =
    suspects.length > 0 ? formatPlural(suspects.length, 'suspect') + doubt : 'not conclusive';
  // Beside a suspect, one more site in doubt is not the news.
  const news = growth.filter(({ what }) => what !== 'luaHeap' || suspects.length === 0);
  return [...growthPhrases(news), `${found}${time && ` after ${time}`}`].join('; ');
}

const READINGS: readonly [keyof ProcessMemory, string, (amount: number) => string][] = [
  ['luaHeap', 'the Lua heap, with its garbage,', formatBytes],
  ['resident', 'resident memory', formatBytes],
  ['arenas', "Tarantool's arenas", formatBytes],
  ['fibers', 'fibers', formatCount],
];

/** The memory of the one recorded process at both ends, and how much of its Lua heap the verdict is on. */
export function scopeText(profile: Profile, { sites }: Leaks): string | undefined {
  const [{ memory }, ...others] = inputsOf(profile);
  if (!memory || others.length > 0) return undefined;
  const changes = READINGS.flatMap(([field, label, format]) => {
    const [start, end] = [memory.start[field], memory.end[field]];
    if (start === undefined || end === undefined) return [];
    return `${label} ${format(start)} → ${format(end)}`;
  });
  const course = changes.length > 0 ? `From start to end: ${changes.join('; ')}.` : undefined;
  const older = olderBytes(profile);
  const { luaHeap } = memory.end;
  if (older === undefined || !luaHeap) return course;
  const survived = sites.reduce((sum, { bytes }) => sum + bytes, 0);
  const share = Number(Math.min(100, (100 * survived) / luaHeap).toPrecision(2));
  const judged = `Of the Lua heap's ${formatBytes(luaHeap)}, ${formatBytes(survived)} (${share}%) was born in the recording, outlived the collector, and so could be judged.`;
  const rest = `${formatBytes(older)} is older than the recording, which cannot show who holds it, or whether a table there is filling room that it already has.`;
  const pointer = 2 * older > luaHeap && '`ljprof record --heap` can.';
  return [course, judged, rest, pointer].filter(Boolean).join(' ');
}

/** Which blocks the list of sites holds, and so what its figures leave out. */
export function howFoundText({ heap, leaks }: Profile, collected = false): string {
  if (leaks?.recordings.every(({ process, judged }) => process?.collected && judged === 1))
    return 'The recording ends with two full collections, so all that is still live is listed, and none of it is garbage.';
  if (collected || heap?.leaks.method === 'collection') {
    return 'The recording ends with a full collection, so all that is still live is listed. If that was only one, this includes garbage that has a finalizer, such as tuples.';
  }
  if (!heap) return 'Each recording is judged alone, and their survivors are added up.';
  const end = heap.timeline.time[heap.timeline.time.length - 1];
  const judged = Math.round((100 * (end - heap.leaks.minimumAge)) / end);
  return `Listed are the live blocks that two whole sweeps left alone: those from the first ${judged}% of the recording. Later ones may be garbage, so a leak is larger than it shows here.`;
}
