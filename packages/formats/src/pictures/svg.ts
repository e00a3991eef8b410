import type { Profile } from '@ljprof/profile';
import {
  BoxTree,
  buildGraph,
  CPU_RANKING,
  emptyMessageOf,
  fitName,
  fitText,
  type Graph,
  type HighlightList,
  highlightsOf,
  inkOn,
  labelOf,
  leakHighlightsOf,
  legendOf,
  noticesOf,
  placeBoxes,
  type PlacedBox,
  rowHeightOf,
  runOf,
  summaryOf,
  SURFACES,
  SWATCHES,
  swatchOf,
  type Theme,
  titleOf,
  tooltipOf,
} from '@ljprof/views';
import type { Writer } from '../writer';
import { escapeMarkup } from './markup';
import { chipAt, FONT_FAMILY, FONT_SIZE, measureText, round, textAt } from './svg-text';

const WIDTH = 1400;
const MARGIN = 16;
const INNER_WIDTH = WIDTH - 2 * MARGIN;
const LINE_HEIGHT = 19;
const LIST_WIDTH = INNER_WIDTH / 2;
const COLUMN_GAP = 14;
/** How much wider than a label's the text is in bold, and in the title. */
const BOLD_SCALE = 1.08;
const TITLE_SCALE = 1.6;

/** A band of the picture, drawn from y = 0. */
interface Band {
  readonly height: number;
  readonly parts: Iterable<string>;
}

function themeStyle(theme: Theme): string {
  const { background, text, muted, warning } = SURFACES[theme];
  const fills = Object.entries(SWATCHES).map(
    ([name, { [theme]: fill }]) => `.${name}{fill:${fill}}.${name} text{fill:${inkOn(fill)}}`,
  );
  return `:root{background:${background}}.paper{fill:${background}}text{fill:${text}}.muted{fill:${muted}}.notice{fill:${warning}}${fills.join('')}`;
}

function style(): string {
  return `<style>
text{font-family:${FONT_FAMILY};font-size:${FONT_SIZE}px}
.title{font-size:17px;font-weight:bold}.strong{font-weight:bold}.end{text-anchor:end}
.boxes text{pointer-events:none}.figure{opacity:.75}.boxes g:hover rect{stroke:gray}
${themeStyle('light')}
@media (prefers-color-scheme:dark){${themeStyle('dark')}}
</style>\n`;
}

function titleBand(title: string, graph: Graph): Band {
  const fitted = fitText(title, INNER_WIDTH / TITLE_SCALE, measureText);
  return {
    height: 58,
    parts: [textAt(MARGIN, 28, fitted, 'title'), textAt(MARGIN, 47, summaryOf(graph), 'muted')],
  };
}

function noticeBand(notice: string): Band {
  const text = fitText(`Warning: ${notice}`, INNER_WIDTH - 16, measureText);
  const tooltip = `<title>${escapeMarkup(notice)}</title>`;
  const panel = `<rect x="${MARGIN}" width="${INNER_WIDTH}" height="24" rx="4" class="notice"/>`;
  return { height: 30, parts: [tooltip, panel, textAt(MARGIN + 8, 16, text)] };
}

function listParts({ title, items }: HighlightList, column: number): string[] {
  const left = MARGIN + column * LIST_WIDTH;
  const widest = (field: 'figure' | 'aside'): number =>
    BOLD_SCALE * Math.max(...items.map((item) => measureText(item[field])));
  const figureEnd = left + widest('figure');
  const asideEnd = figureEnd + COLUMN_GAP + widest('aside');
  const nameStart = asideEnd + COLUMN_GAP + 16;
  const room = (left + LIST_WIDTH - COLUMN_GAP - nameStart) / BOLD_SCALE;
  const rows = items.flatMap(({ frame, swatch, figure, aside }, index) => {
    const y = 16 + (index + 1) * LINE_HEIGHT;
    const weight = index === 0 ? 'strong' : '';
    return [
      textAt(figureEnd, y, figure, `end ${weight}`),
      textAt(asideEnd, y, aside, `end ${weight}`),
      chipAt(nameStart - 16, y, swatch),
      textAt(nameStart, y, fitName(frame, room, measureText), weight),
    ];
  });
  return [textAt(left, 16, title, 'muted'), ...rows];
}

function highlightBand(profile: Profile, graph: Graph): Band {
  const lists = [...highlightsOf(graph), ...leakHighlightsOf(profile, graph)];
  const basis =
    profile.kind === 'cpu' ? textAt(WIDTH - MARGIN, 16, `Listed ${CPU_RANKING}`, 'muted end') : '';
  const rows = Math.max(0, ...lists.map(({ items }) => items.length));
  if (rows === 0) return { height: 0, parts: [] };
  return { height: 28 + rows * LINE_HEIGHT, parts: [...lists.flatMap(listParts), basis] };
}

function legendBand(graph: Graph): Band {
  const { entries, note } = legendOf(graph);
  const parts = [textAt(WIDTH - MARGIN, 18, note, 'muted end')];
  let x = MARGIN;
  for (const { swatches, label } of entries) {
    for (const swatch of swatches) {
      parts.push(chipAt(x, 18, swatch));
      x += 11;
    }
    parts.push(textAt(x + 4, 18, label));
    x += measureText(label) + 22;
  }
  return { height: 28, parts: ['<g class="legend">', ...parts, '</g>'] };
}

function boxMarkup(graph: Graph, placed: PlacedBox): string {
  const { box, x, width, count } = placed;
  const rowHeight = rowHeightOf(graph);
  const left = MARGIN + x;
  const top = box.depth * rowHeight;
  const inner = width >= 3 ? width - 1 : width;
  const swatch = swatchOf(graph, placed);
  const rect = `<rect x="${round(left)}" y="${top}" width="${round(inner)}" height="${rowHeight - 1}"/>`;
  if (count > 1) return `<g class="${swatch}"><title>${runOf(count)}</title>${rect}</g>\n`;
  const label = labelOf(graph, box, inner, measureText).map(({ text, role, anchor, x, baseline }) =>
    textAt(left + x, top + baseline, text, role === 'name' ? '' : `${role} ${anchor}`),
  );
  const tooltip = escapeMarkup(tooltipOf(graph, box));
  return `<g class="${swatch}"><title>${tooltip}</title>${rect}${label.join('')}</g>\n`;
}

function boxBand(graph: Graph): Band {
  const boxes = new BoxTree(graph);
  const placed = [...placeBoxes(boxes, boxes.root, INNER_WIDTH)];
  const deepest = placed.reduce((depth, { box }) => Math.max(depth, box.depth), 0);
  function* parts(): Generator<string> {
    yield '<g class="boxes">\n';
    for (const box of placed) yield boxMarkup(graph, box);
    yield '</g>';
  }
  return { height: (deepest + 1) * rowHeightOf(graph), parts: parts() };
}

/** The flame graph as a still picture, with no script, so that it shows wherever images do. */
export const writeSvg: Writer = function* (profile, options) {
  const graph = buildGraph(profile, options);
  const title = titleOf(profile, options);
  const bands = [titleBand(title, graph), ...noticesOf(profile, options).map(noticeBand)];
  if (graph.end.length === 0) {
    bands.push({ height: 28, parts: [textAt(MARGIN, 20, emptyMessageOf(profile, graph))] });
  } else {
    bands.push(highlightBand(profile, graph), legendBand(graph), boxBand(graph));
  }
  const height = bands.reduce((sum, band) => sum + band.height, MARGIN);

  yield `<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}">
<title>${escapeMarkup(title)}</title>
${style()}<rect width="${WIDTH}" height="${height}" class="paper"/>\n`;
  let top = 0;
  for (const band of bands) {
    yield `<g transform="translate(0 ${top})">`;
    yield* band.parts;
    yield '</g>\n';
    top += band.height;
  }
  yield '</svg>\n';
};
