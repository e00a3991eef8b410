import { formatCount, formatPlural } from '@ljprof/base';
import {
  BoxTree,
  fitText,
  type Graph,
  labelOf,
  placeBoxes,
  type PlacedBox,
  rowHeightOf,
  runOf,
  SWATCHES,
  swatchOf,
  tooltipOf,
} from '@ljprof/views';
import { type Band, box, type Rectangle, textAt } from './shapes';
import { measureText } from './text';

/** In pixels: 100 rows of a CPU graph. Tarantool's own stacks are half as deep. */
const TALLEST_GRAPH = 1800;

export interface Boxes extends Band {
  /** What the bound on height left out, if anything. */
  readonly omission?: string;
}

function placeOf(graph: Graph, { x, width }: PlacedBox, row: number): Rectangle {
  const rowHeight = rowHeightOf(graph);
  return { x, y: row * rowHeight, width: width >= 3 ? width - 1 : width, height: rowHeight - 1 };
}

function boxMarkup(graph: Graph, placed: PlacedBox): string {
  const place = placeOf(graph, placed, placed.box.depth);
  const on = swatchOf(graph, placed);
  if (placed.count > 1) return box(place, on, runOf(placed.count));
  const labels = labelOf(graph, placed.box, place.width, measureText).map(
    ({ text, role, anchor, x, baseline }) =>
      textAt(place.x + x, place.y + baseline, text, { on, anchor, isFaint: role === 'figure' }),
  );
  const { estimated, total } = placed.box;
  const bar = `<rect x="${place.x.toFixed(1)}" y="${place.y + place.height - 3}" width="${((place.width * estimated) / total).toFixed(1)}" height="3" fill="${SWATCHES.estimated.light}"/>`;
  return box(place, on, tooltipOf(graph, placed.box), (estimated > 0 ? bar : '') + labels.join(''));
}

/** Stands beneath a box of the last row, for all that is beneath it. */
function stubMarkup(graph: Graph, placed: PlacedBox): string {
  const place = placeOf(graph, placed, placed.box.depth + 1);
  const text = `${formatPlural(placed.box.height, 'more row')}, left out`;
  const label = fitText(text, place.width - 8, measureText);
  return box(place, 'slivers', text, textAt(place.x + 4, place.y + 13, label, { on: 'slivers' }));
}

function omissionOf({ root, inverted }: BoxTree, lastDepth: number, stubs: PlacedBox[]): string {
  const rows = `${formatCount(root.height - lastDepth)} of the ${formatCount(root.height + 1)} rows`;
  const share = stubs.reduce((sum, { box }) => sum + box.width, 0) / root.width;
  const other = inverted
    ? 'The HTML page has'
    : '--inverted starts from the other end, and the HTML page has';
  return `The last ${rows} are left out, beneath ${(100 * share).toFixed(1)}% of the width. --collapse-recursion shortens stacks. ${other} every row.`;
}

export function boxesBand(graph: Graph, width: number, inverted = false): Boxes {
  const boxes = new BoxTree(graph, inverted);
  const rowHeight = rowHeightOf(graph);
  const lastDepth = Math.floor(TALLEST_GRAPH / rowHeight) - 1;
  const placed = [...placeBoxes(boxes, boxes.root, width, lastDepth)];
  const stubs = placed.filter(
    ({ box, count }) => count === 1 && box.depth === lastDepth && box.height > 0,
  );
  const deepest = placed.reduce((depth, { box }) => Math.max(depth, box.depth), 0);
  function* parts(): Generator<string> {
    yield '<g class="boxes">\n';
    for (const each of placed) yield boxMarkup(graph, each);
    for (const each of stubs) yield stubMarkup(graph, each);
    yield '</g>';
  }
  const isCut = stubs.length > 0;
  return {
    height: (deepest + (isCut ? 2 : 1)) * rowHeight,
    parts: parts(),
    omission: isCut ? omissionOf(boxes, lastDepth, stubs) : undefined,
  };
}
