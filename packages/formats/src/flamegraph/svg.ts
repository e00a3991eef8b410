import type { Writer } from '../writer';
import { BoxTree, type PlacedBox, placeBoxes } from './boxes';
import { emptyMessageOf, figureOf, runOf, summaryOf, swatchOf, tooltipOf } from './describe';
import { buildGraph, type Graph } from './graph';
import { noticesOf, titleOf } from './heading';
import { type HighlightList, highlightsOf } from './highlights';
import { fitLabel, fitName, fitText, LABEL_PADDING } from './labels';
import { legendOf } from './legend';
import { escapeMarkup } from './markup';
import { inkOn, ROW_HEIGHTS, SURFACES, SWATCHES, type Theme } from './palette';
import { chipAt, FONT_FAMILY, FONT_SIZE, measureText, round, textAt } from './svg-text';

const WIDTH = 1400;
const MARGIN = 16;
const INNER_WIDTH = WIDTH - 2 * MARGIN;
const LINE_HEIGHT = 19;
const LIST_WIDTH = 560;
const LIST_GAP = 56;
/** How much wider than a label the title's text is. */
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
  return `.paper{fill:${background}}text{fill:${text}}.muted{fill:${muted}}.notice{fill:${warning}}${fills.join('')}`;
}

function style(): string {
  return `<style>
text{font-family:${FONT_FAMILY};font-size:${FONT_SIZE}px}
.title{font-size:17px;font-weight:bold}.strong{font-weight:bold}.end{text-anchor:end}.run{opacity:.5}
.boxes text{pointer-events:none}.boxes .end{opacity:.75}.boxes g:hover rect{stroke:gray}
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
  const left = MARGIN + column * (LIST_WIDTH + LIST_GAP);
  const right = left + LIST_WIDTH;
  const rows = items.flatMap(({ frame, swatch, figure, aside }, index) => {
    const y = 16 + (index + 1) * LINE_HEIGHT;
    const weight = index === 0 ? 'strong' : '';
    return [
      chipAt(left, y, swatch),
      textAt(left + 16, y, fitName(frame, LIST_WIDTH - 240, measureText), weight),
      textAt(right - 76, y, figure, `end ${weight}`),
      textAt(right, y, aside, `end ${weight}`),
    ];
  });
  return [textAt(left, 16, title, 'muted'), ...rows];
}

function highlightBand(graph: Graph): Band {
  const lists = highlightsOf(graph);
  const rows = Math.max(0, ...lists.map(({ items }) => items.length));
  return { height: rows && 28 + rows * LINE_HEIGHT, parts: lists.flatMap(listParts) };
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

function boxMarkup(graph: Graph, { box, x, width, count }: PlacedBox, rowHeight: number): string {
  const left = MARGIN + x;
  const top = box.depth * rowHeight;
  const inner = width >= 3 ? width - 1 : width;
  const swatch = swatchOf(graph, box);
  const rect = `<rect x="${round(left)}" y="${top}" width="${round(inner)}" height="${rowHeight - 1}"/>`;
  if (count > 1) return `<g class="${swatch} run"><title>${runOf(count)}</title>${rect}</g>\n`;
  const label = fitLabel(box.frame, () => figureOf(graph, box), inner, measureText);
  const baseline = top + rowHeight / 2 + 4;
  const name = textAt(left + LABEL_PADDING, baseline, label.name);
  const figure = textAt(left + inner - LABEL_PADDING, baseline, label.figure, 'end');
  const tooltip = escapeMarkup(tooltipOf(graph, box));
  return `<g class="${swatch}"><title>${tooltip}</title>${rect}${name}${figure}</g>\n`;
}

function boxBand(graph: Graph, rowHeight: number): Band {
  const boxes = new BoxTree(graph);
  const placed = [...placeBoxes(boxes, boxes.root, INNER_WIDTH)];
  const deepest = placed.reduce((depth, { box }) => Math.max(depth, box.depth), 0);
  function* parts(): Generator<string> {
    yield '<g class="boxes">\n';
    for (const box of placed) yield boxMarkup(graph, box, rowHeight);
    yield '</g>';
  }
  return { height: (deepest + 1) * rowHeight, parts: parts() };
}

/** The flame graph as a still picture, with no script, so that it shows wherever images do. */
export const writeSvg: Writer = function* (profile, options) {
  const graph = buildGraph(profile, options);
  const title = titleOf(profile, options);
  const bands = [titleBand(title, graph), ...noticesOf(profile, options).map(noticeBand)];
  if (graph.end.length === 0) {
    bands.push({ height: 28, parts: [textAt(MARGIN, 20, emptyMessageOf(graph))] });
  } else {
    bands.push(highlightBand(graph), legendBand(graph), boxBand(graph, ROW_HEIGHTS[profile.kind]));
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
