import type { PlacedSuspect, Profile } from '@ljprof/profile';
import { suspectSentences, suspectTitle } from '@ljprof/views';
import { paragraph, type TextStyle } from '../../text/style';
import { excerptAt } from '../source/excerpt';

const INDENT = '     ';

function indented(text: string): string {
  return text.replace(/^(?=.)/gm, INDENT);
}

/** Each suspect with its evidence and, with source, the lines to look at. */
export function suspectList(
  profile: Profile,
  suspects: readonly PlacedSuspect[],
  style: TextStyle,
): string {
  const inner = { ...style, width: style.width - INDENT.length };
  const shown = new Set<string>();
  return suspects
    .map((suspect, index) => {
      const { young, frame, likelyFrame = frame } = suspect;
      const sentences = suspectSentences(suspect).map((text) => paragraph(text, inner));
      const excerpt = shown.has(likelyFrame.name) ? '' : excerptAt(profile, likelyFrame, inner);
      shown.add(likelyFrame.name);
      const title = `${`${index + 1}.`.padStart(INDENT.length - 1)} ${style.bold((young ? style.yellow : style.red)(suspectTitle(suspect)))}`;
      return `${title}\n${indented(sentences.join('') + excerpt)}`;
    })
    .join('\n');
}
