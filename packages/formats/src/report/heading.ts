import type { Profile } from '@ljprof/profile';
import { ensurePrintable } from '@ljprof/symtab';
import { formatPlural } from '../numbers';
import type { TextStyle } from '../text/style';

/** What a profile is called in a heading. */
export function nameOf({ dumps }: Profile): string {
  if (dumps.length === 0) return 'Folded stacks';
  return dumps.length === 1 ? ensurePrintable(dumps[0].name) : formatPlural(dumps.length, 'dump');
}

export function reportHeading(profile: Profile, what: string, style: TextStyle): string {
  const name = nameOf(profile);
  const isWhole = profile.dumps.every(({ complete }) => complete);
  return `${style.bold(name)}: ${what}${isWhole ? '' : style.yellow(' (cut short or damaged)')}\n`;
}

export function section(title: string, body: string, style: TextStyle): string {
  return `\n${style.bold(title)}\n${body}`;
}
