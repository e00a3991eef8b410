// What every output says of leaks.
import { formatPlural } from '@ljprof/base';
import {
  hasSymbolFlood,
  inputsOf,
  type Leak,
  type Leaks,
  longerText,
  type Profile,
  type RecordingVerdict,
  type SiteNote,
  type Suspect,
} from '@ljprof/profile';

const NOTES: Readonly<Record<SiteNote, string>> = {
  slowing: 'slowing',
  turnover: 'turns over',
  'string-table': "the VM's string table",
  'string-buffer': "the VM's string buffer",
  'finalizer-table': "the VM's finalizer table",
};
const MOST_NAMES = 3;

export function trendText({ trend, note }: Pick<Leak, 'trend' | 'note'>): string {
  return note ? NOTES[note] : trend;
}

export function likelyCallerText({
  likelyCaller,
}: Pick<Suspect, 'likelyCaller'>): string | undefined {
  return (
    likelyCaller &&
    `Likely kept at ${likelyCaller} (inferred: a table grew there right after one of them was born).`
  );
}

function shortOnes({ leaks }: Profile): RecordingVerdict[] {
  return leaks?.recordings.filter(({ conclusive }) => !conclusive) ?? [];
}

export function tooShortText(profile: Profile): string {
  const short = shortOnes(profile);
  const names = [...new Set(short.map(({ name }) => name))];
  const more = names.length > MOST_NAMES ? ` and ${names.length - MOST_NAMES} more` : '';
  const sweeps = Math.max(...short.map((recording) => recording.sweeps));
  const seen = `${short.length > 1 && sweeps > 0 ? 'at most ' : ''}${formatPlural(sweeps, 'sweep')} of the collector`;
  return `Not conclusive: ${names.slice(0, MOST_NAMES).join(', ')}${more} ${names.length > 1 ? 'are' : 'is'} too short to tell a leak from garbage (${seen} seen).`;
}

/** With the flood, a longer recording would only stall the server for longer. */
export function howToTellText(profile: Profile): string {
  const why = 'A block has outlived the collector only when two whole sweeps have left it alone.';
  if (hasSymbolFlood(profile))
    return `${why} Record with \`ljprof record --memory\`, which avoids the flood, and goes on until it can tell.`;
  const longer = longerText(
    profile,
    Math.max(...shortOnes(profile).map(({ moreToRecord = 1 }) => moreToRecord)),
  );
  const isByRecord = inputsOf(profile).every(({ format }) => format === 'recording');
  return isByRecord
    ? `${why} Record ${longer} (--seconds, --max-size), or end with a full collection (--collect).`
    : `${why} Record ${longer}, or call collectgarbage() twice just before misc.memprof.stop(); \`ljprof record --memory\` goes on until it can tell.`;
}

/** The verdict in a few words. It says "no leak" only of what could be judged. */
export function leakVerdict(profile: Profile, { conclusive, suspects }: Leaks): string {
  if (suspects.length > 0) return formatPlural(suspects.length, 'suspect');
  if (!conclusive) return 'not conclusive';
  const recordings = profile.leaks?.recordings ?? [];
  if (recordings.length === 0) return 'folded text cannot show what leaks';
  const judged = Math.round(100 * Math.min(...recordings.map((recording) => recording.judged)));
  const isFiltered = (profile.filters?.length ?? 0) > 0;
  const part =
    judged < 100
      ? ` in the ${judged}% of ${recordings.length > 1 ? 'each' : 'the'} recording that could be judged`
      : '';
  return `no leak${isFiltered ? ' among the sites that the filters leave' : ''}${isFiltered && part ? ',' : ''}${part}`;
}
