// What is said of a suspect, in every output.
import { formatBytes, formatCount, formatPlural } from '@ljprof/base';
import type { SuspectSite } from '../../model/leak-findings';
import type { Frame, Profile } from '../../model/profile';

/** Tarantool's C functions that return tuples, and its Lua that does. */
const MAKES_TUPLES = /^lbox_(?!fiber|pushu|tonumber)|tuple|^builtin\/box\/(?:tuple|schema)\.lua$/;

/** `0.4 s`, `32 s`, `12 min` or `3.5 h`. */
export function durationText(milliseconds: number): string {
  const seconds = milliseconds / 1000;
  const [amount, unit] =
    seconds < 180 ? [seconds, 's'] : seconds < 7200 ? [seconds / 60, 'min'] : [seconds / 3600, 'h'];
  // It is rounded down, so that a time which is too short never reads as one that would do.
  return `${amount < 10 ? Math.floor(10 * amount) / 10 || 0.1 : formatCount(Math.floor(amount))} ${unit}`;
}

/** A multiple of a recording's length, as `about 12 s longer` or `about 80% longer`. */
export function longerText(
  { duration, leaks }: Profile,
  multiple: number,
  hedge = 'about',
): string {
  if (duration !== undefined && leaks?.recordings.length === 1)
    return `${hedge} ${durationText(1000 * Math.ceil((multiple * duration) / 1000))} longer`;
  return multiple < 1
    ? `${hedge} ${10 * Math.ceil(10 * multiple)}% longer`
    : `${hedge} ${Math.ceil(1 + multiple - 0.05)} times as long`;
}

function growthText({ order }: Profile, site: SuspectSite): string {
  const { shape, bytes, blocks, from, firstSize = 0, lastSize = 0, doublings = 0 } = site;
  const stretch =
    from < 0.1
      ? 'all through the recording'
      : `over the last ${Math.round(100 * (1 - from))}% of the recording`;
  if (shape === 'string')
    return `Its blocks rose steadily from ${formatBytes(firstSize)} to ${formatBytes(lastSize)} ${stretch}, as a string does that is appended to`;
  const all = bytes > lastSize ? `, and its line holds ${formatBytes(bytes)} in all` : '';
  if (shape === 'table')
    return `One table doubled ${formatPlural(doublings, 'time')} ${stretch}, to ${formatBytes(lastSize)}${all}`;
  const isRange = order !== undefined && (order.from > 0 || order.to < order.length);
  return `${formatPlural(blocks, 'block')} (${formatBytes(bytes)}) piled up ${isRange ? 'in this range' : stretch}, and the collector could not free them`;
}

export function evidenceOf(profile: Profile, site: SuspectSite): string {
  const { moreToRecord } = site;
  const doubt =
    moreToRecord === undefined
      ? ''
      : `; it is too young to judge, so record ${longerText(profile, moreToRecord)}`;
  return `${growthText(profile, site)}${doubt}.`;
}

const TUPLE_NOTE =
  'Each block pins a tuple outside the Lua heap, so far more is held than shows here.';

function tupleNote({ kind, name, file }: Frame, { arePointers }: SuspectSite): string | undefined {
  if (!arePointers) return undefined;
  return MAKES_TUPLES.test(kind === 'native' ? name : (file ?? ''))
    ? TUPLE_NOTE
    : 'These blocks have the size of a boxed pointer; if they are tuples, each pins one outside the Lua heap.';
}

const TRACE_NOTE =
  'The line is where its compiled code starts: the allocation may lie further on, or in a function that is called.';

const UNPLACED_NOTE =
  'This dump does not record where these blocks were made: before Tarantool 2.10, all that compiled code allocates is [internal]. For the exact line, call jit.off() jit.flush(), and record again.';

/** What a suspect holds besides its bytes, and how far its line can be trusted. The first site leads. */
export function noteOn(
  frames: readonly Frame[],
  sites: readonly SuspectSite[],
): string | undefined {
  const tuples = sites.map((site) => tupleNote(frames[site.frame], site)).filter(Boolean);
  const { kind } = frames[sites[0].frame];
  const isKept = sites.some(({ keeper }) => keeper !== undefined);
  return (
    [
      // Among the parts of a larger object, a small block is no sign of a tuple.
      sites.length > 1 ? tuples.find((note) => note === TUPLE_NOTE) : tuples[0],
      !isKept && kind === 'trace' && TRACE_NOTE,
      kind === 'vm' && UNPLACED_NOTE,
    ]
      .filter(Boolean)
      .join(' ') || undefined
  );
}
