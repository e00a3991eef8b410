import type { Profile } from '@ljprof/profile';
import { nameOf } from '@ljprof/views';
import type { TextStyle } from '../text/style';

export function reportHeading(profile: Profile, what: string, style: TextStyle): string {
  const name = nameOf(profile);
  const isWhole = profile.dumps.every(({ complete }) => complete);
  return `${style.bold(name)}: ${what}${isWhole ? '' : style.yellow(' (cut short or damaged)')}\n`;
}

export function section(title: string, body: string, style: TextStyle): string {
  return `\n${style.bold(title)}\n${body}`;
}
