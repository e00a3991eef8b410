import { printable } from '@ljprof/base';
import type { Frame, Profile } from '@ljprof/profile';
import type { TextStyle } from '../../text/style';

export const LONGEST_LINE = 200;
export const SHORTEST_LINE = 24;
const CONTEXT = 2;
/** A trace may run through the rest of its function, so this much of that is shown. */
const TRACE_LINES = 10;

/** Code is cut at its end, where a table would cut a name in its middle. */
export function sourceText(line: string, width: number): string {
  const characters = Array.from(
    printable(line.slice(0, 2 * LONGEST_LINE).replaceAll('\t', '    ')),
  );
  return characters.length > width
    ? `${characters.slice(0, width - 1).join('')}…`
    : characters.join('');
}

/** The lines round a site, within its function. Empty without source that fits. */
export function excerptAt({ sources }: Profile, frame: Frame, style: TextStyle): string {
  const { kind, file = '', line, functionLine = 0, functionEndLine } = frame;
  const lines = sources?.get(file)?.split('\n');
  if (!lines || line === undefined || functionEndLine === undefined) return '';
  const first = Math.max(1, functionLine, line - CONTEXT);
  const last = Math.min(
    functionEndLine,
    lines.length,
    line + (kind === 'trace' ? TRACE_LINES : CONTEXT),
  );
  const digits = String(last).length;
  const room = Math.min(LONGEST_LINE, Math.max(SHORTEST_LINE, style.width - digits - 4));
  return lines
    .slice(first - 1, last)
    .map((text, at) => {
      const isSite = first + at === line;
      const code = sourceText(text, room);
      const number = style.dim(String(first + at).padStart(digits));
      return `${`${isSite ? '>' : ' '} ${number}  ${isSite ? style.bold(code) : code}`.trimEnd()}\n`;
    })
    .join('');
}
