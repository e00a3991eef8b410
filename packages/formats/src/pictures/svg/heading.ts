// What the picture says in words, above its lists and its graph.
import { formatPlural } from '@ljprof/base';
import { fitText, type Notice, type NoticeKind } from '@ljprof/views';
import { type Band, column, element, panel, textAt, type TextLook, tooltip } from './shapes';
import { measureText, wrapText } from './text';

const TITLE_SIZE = 17;
/** How much wider than a label's the title's text is. */
const TITLE_SCALE = 1.6;
const TEXT_HEIGHT = 16;
const PADDING = 8;
/** In pixels of text, however many lines that takes: some 500 letters. */
const LONGEST_PARAGRAPH = 3000;
/** A folder of cut dumps has a warning for each. */
const MOST_NOTICES_OF_A_KIND = 3;
const WARNING_KINDS: readonly NoticeKind[] = ['loss', 'flood', 'warning'];

/** Text in as many lines as it needs. If even so it is cut, its tooltip has the whole. */
export function paragraph(text: string, width: number, look: TextLook = {}, indent = 0): Band {
  const room = width - indent;
  const lines = wrapText(text, room, Math.ceil(LONGEST_PARAGRAPH / room));
  const texts = lines.map((line, at) => textAt(indent, (at + 1) * TEXT_HEIGHT, line, look));
  const whole = lines.join(' ') === text ? '' : tooltip(text);
  return { height: lines.length * TEXT_HEIGHT, parts: [element('g', {}, whole + texts.join(''))] };
}

export function gap(height: number): Band {
  return { height, parts: [] };
}

export function titleBand(title: string, summary: string, width: number): Band {
  const fitted = fitText(title, width / TITLE_SCALE, measureText);
  return column([
    { height: 31, parts: [textAt(0, 28, fitted, { size: TITLE_SIZE, isBold: true })] },
    paragraph(summary, width, { isMuted: true }),
    gap(11),
  ]);
}

export function noticeBand(text: string, width: number): Band {
  const words = paragraph(text, width - PADDING, {}, PADDING);
  const place = { x: 0, y: 0, width, height: words.height + PADDING };
  return { height: place.height + 6, parts: [panel(place, 'warning', 4), ...words.parts] };
}

/** Some of every kind, so that many of one kind crowd out no other. */
export function noticesBand(notices: readonly Notice[], width: number): Band {
  const counts = new Map<NoticeKind, number>();
  const shown = notices.filter(({ kind }) => {
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    return (counts.get(kind) as number) <= MOST_NOTICES_OF_A_KIND;
  });
  const texts = shown.map(({ kind, text }) =>
    WARNING_KINDS.includes(kind) ? `Warning: ${text}` : text,
  );
  const more = notices.length - shown.length;
  if (more > 0)
    texts.push(
      `And ${formatPlural(more, 'more warning')}, which \`ljprof report\` and the HTML page list.`,
    );
  return column(texts.map((text) => noticeBand(text, width)));
}
