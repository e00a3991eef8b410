import type { DumpInfo, Profile } from '@ljprof/profile';
import { formatPlural } from '../numbers';
import type { TextStyle } from '../text/style';

export function reportHeading({ dumps }: Profile, what: string, style: TextStyle): string {
  const name =
    dumps.length === 1
      ? dumps[0].name
      : dumps.length === 0
        ? 'Folded stacks'
        : formatPlural(dumps.length, 'dump');
  const isWhole = dumps.every(({ complete }: DumpInfo) => complete);
  return `${style.bold(name)}: ${what}${isWhole ? '' : style.yellow(' (cut short or damaged)')}\n`;
}

export function section(title: string, body: string, style: TextStyle): string {
  return `\n${style.bold(title)}\n${body}`;
}
