// Where to look first, and the legend.
import { fitName, type Graph, type HighlightList, legendOf } from '@ljprof/views';
import { paragraph } from './heading';
import { type Band, chipAt, column, LINE_HEIGHT, textAt } from './shapes';
import { BOLD_SCALE, measureText } from './text';

const COLUMN_GAP = 14;
const CHIP_ROOM = 16;
/** Lists stand side by side only if each gets this much. */
const NARROWEST_LIST = 420;

function listBand({ title, items }: HighlightList, left: number, width: number): Band {
  const widest = (field: 'figure' | 'aside'): number =>
    BOLD_SCALE * Math.max(...items.map((item) => measureText(item[field])));
  const figureEnd = left + widest('figure');
  const asideEnd = figureEnd + COLUMN_GAP + widest('aside');
  const nameStart = asideEnd + COLUMN_GAP + CHIP_ROOM;
  const room = (left + width - nameStart) / BOLD_SCALE;
  const rows = items.flatMap(({ frame, swatch, figure, aside }, index) => {
    const y = 16 + (index + 1) * LINE_HEIGHT;
    const isBold = index === 0;
    return [
      textAt(figureEnd, y, figure, { anchor: 'end', isBold }),
      textAt(asideEnd, y, aside, { anchor: 'end', isBold }),
      chipAt(nameStart - CHIP_ROOM, y, swatch),
      textAt(nameStart, y, fitName(frame, room, measureText), { isBold }),
    ];
  });
  return {
    height: 24 + items.length * LINE_HEIGHT,
    parts: [textAt(left, 16, title, { isMuted: true }), ...rows],
  };
}

export function listsBand(lists: readonly HighlightList[], width: number): Band {
  const share = width / lists.length;
  if (share < NARROWEST_LIST) return column(lists.map((list) => listBand(list, 0, width)));
  const bands = lists.map((list, at) => listBand(list, at * share, share - COLUMN_GAP));
  return {
    height: Math.max(0, ...bands.map(({ height }) => height)),
    parts: bands.flatMap(({ parts }) => [...parts]),
  };
}

/** The entries run on into further lines, and the note ends the last, if it has the room. */
export function legendBand(graph: Graph, width: number): Band {
  const { entries, note } = legendOf(graph);
  const parts = ['<g class="legend">'];
  let [x, y] = [0, 22];
  for (const { swatches, label } of entries) {
    const labelStart = 11 * swatches.length + 4;
    const length = labelStart + measureText(label);
    if (x + length > width) [x, y] = [0, y + LINE_HEIGHT];
    parts.push(...swatches.map((swatch, at) => chipAt(x + 11 * at, y, swatch)));
    parts.push(textAt(x + labelStart, y, label));
    x += length + 18;
  }
  const isNoteBeside = x + measureText(note) <= width;
  if (isNoteBeside) parts.push(textAt(width, y, note, { isMuted: true, anchor: 'end' }));
  const legend = { height: y + 3, parts: [...parts, '</g>'] };
  return isNoteBeside ? legend : column([legend, paragraph(note, width, { isMuted: true })]);
}
