// What is said of a suspect, in every output.
import { formatBytes, formatPlural } from '@ljprof/base';
import type { SuspectSite } from '../../model/leak-findings';
import type { Frame, Profile } from '../../model/profile';

/** Tarantool's C functions that return tuples, and its Lua that does. */
const MAKES_TUPLES = /^lbox_(?!fiber|pushu|tonumber)|tuple|^builtin\/box\/(?:tuple|schema)\.lua$/;

/** A multiple of a recording's length, as `about 12 s longer` or `about 80% longer`. */
export function longerText({ duration, leaks }: Profile, multiple: number): string {
  if (duration !== undefined && leaks?.recordings.length === 1)
    return `about ${Math.max(1, Math.ceil((multiple * duration) / 1000))} s longer`;
  return multiple < 1
    ? `about ${10 * Math.ceil(10 * multiple)}% longer`
    : `about ${Math.ceil(1 + multiple - 0.05)} times as long`;
}

function growthText({
  shape,
  bytes,
  blocks,
  from,
  firstSize = 0,
  doublings = 0,
}: SuspectSite): string {
  const stretch =
    from < 0.1
      ? 'all through the recording'
      : `over the last ${Math.round(100 * (1 - from))}% of the recording`;
  if (shape === 'string')
    return `Its blocks rose steadily from ${formatBytes(firstSize)} to ${formatBytes(bytes)} ${stretch}, as a string does that is appended to`;
  if (shape === 'table')
    return `One table doubled ${formatPlural(doublings, 'time')} ${stretch}, to ${formatBytes(bytes)}`;
  return `${formatPlural(blocks, 'block')} (${formatBytes(bytes)}) piled up ${stretch}, and the collector could not free them`;
}

export function evidenceOf(profile: Profile, site: SuspectSite): string {
  const { moreToRecord } = site;
  const doubt =
    moreToRecord === undefined
      ? ''
      : `; it is too young to judge, so record ${longerText(profile, moreToRecord)}`;
  return `${growthText(site)}${doubt}.`;
}

function tupleNote({ kind, name, file }: Frame, { arePointers }: SuspectSite): string | undefined {
  if (!arePointers) return undefined;
  return MAKES_TUPLES.test(kind === 'native' ? name : (file ?? ''))
    ? 'Each block pins a tuple outside the Lua heap, so far more is held than shows here.'
    : 'These blocks have the size of a boxed pointer; if they are tuples, each pins one outside the Lua heap.';
}

const TRACE_NOTE =
  'The line is where its compiled code starts: the allocation may lie further on, or in a function that is called.';

/** What a suspect holds besides its bytes, and how far its line can be trusted. */
export function noteOn(frame: Frame, site: SuspectSite): string | undefined {
  const isLineInDoubt = frame.kind === 'trace' && site.keeper === undefined;
  return (
    [tupleNote(frame, site), isLineInDoubt && TRACE_NOTE].filter(Boolean).join(' ') || undefined
  );
}
