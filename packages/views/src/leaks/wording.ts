// What every output says of a site.
import { formatPlural } from '@ljprof/base';
import { isInProgram, type Leak, type PlacedSuspect, type SiteNote } from '@ljprof/profile';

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

function companyText(names: readonly string[]): string {
  const rest = names.length - MOST_NAMES;
  const more = rest > 0 ? `, and ${formatPlural(rest, 'more site')}` : '';
  return `That counts the blocks of ${names.slice(0, MOST_NAMES).join(', ')}${more} (inferred: they are born or kept together).`;
}

/** It leads with the line of the program, which for a block made in C or in `builtin/` is an inferred one. */
export function suspectTitle({ name, frame, likelyCaller }: PlacedSuspect): string {
  return likelyCaller && !isInProgram(frame) ? `${likelyCaller}, through ${name}` : name;
}

function likelyCallerText({ likelyCaller, basis }: PlacedSuspect): string | undefined {
  if (likelyCaller === undefined) return undefined;
  return basis === 'table'
    ? `Likely kept at ${likelyCaller} (inferred: a table grew there right after one of them was born).`
    : `Likely made for a call at or just after ${likelyCaller} (inferred: that is the program's last allocation before them).`;
}

/** All that is said of a suspect beneath its title. */
export function suspectSentences(suspect: PlacedSuspect): string[] {
  const { evidence, alongWith, note } = suspect;
  return [evidence, likelyCallerText(suspect), alongWith && companyText(alongWith), note].filter(
    (text) => text !== undefined,
  );
}
