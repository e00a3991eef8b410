import {
  type Box,
  inkOn,
  labelOf,
  labelOfRun,
  placeBoxes,
  type PlacedBox,
  runOf,
  SURFACES,
  SWATCHES,
  swatchOf,
} from '@ljprof/views';
import type { Store } from '../state/store';

/** The part of the graph that the canvas shows, in CSS pixels. */
export interface Viewport {
  readonly width: number;
  readonly height: number;
  readonly scrollTop: number;
  readonly rowHeight: number;
}

const ANCESTOR_OPACITY = 0.55;
const UNMATCHED_OPACITY = 0.35;
const FIGURE_OPACITY = 0.75;
const ESTIMATE_BAR = 3;

/** Of ASCII characters, in the one font that labels have. */
const characterWidths = new Float64Array(128);

/** Fitting labels takes thousands of measures, so ASCII is added up, with no regard to kerning. */
function widthOfText(context: CanvasRenderingContext2D, text: string): number {
  let width = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code >= characterWidths.length) return context.measureText(text).width;
    width += characterWidths[code] ||= context.measureText(text[at]).width;
  }
  return width;
}

/** The boxes in the viewport: the zoomed one, what lies beneath it, and its ancestors. */
export function visibleBoxes({ boxes, zoomed, span }: Store, viewport: Viewport): PlacedBox[] {
  const { width, height, scrollTop, rowHeight } = viewport;
  const first = Math.floor(scrollTop / rowHeight);
  const last = Math.floor((scrollTop + height) / rowHeight);
  const visible: PlacedBox[] = [];
  if (zoomed.width === 0) return visible;
  for (let box = zoomed.parent; box && box.depth >= first; box = box.parent) {
    if (box.depth <= last) visible.push({ box, x: 0, width, rank: 0, count: 1 });
  }
  for (const placed of placeBoxes(boxes, zoomed, width, last, span)) {
    if (placed.box.depth >= first) visible.push(placed);
  }
  return visible;
}

/** Where a run of thin boxes hides a match, as shares of its width, at most one to a pixel. */
function matchesInRun(
  { boxes, matches, graph }: Store,
  { box, rank, count, width }: PlacedBox,
): number[] {
  if (!matches || !box.parent) return [];
  const siblings = boxes.childrenOf(box.parent);
  const hides = (node: number): boolean =>
    (boxes.inverted ? matches.marks[graph.tree.function[node]] : matches.isWithin[node]) === 1;
  const whole = siblings.widthBetween(rank, rank + count);
  const shares: number[] = [];
  let [passed, offset] = [rank, 0];
  for (const found of siblings.ranksWithNode(rank, rank + count, hides)) {
    while (passed < found) offset += siblings.widthAt(passed++);
    if (offset / whole >= (shares.at(-1) ?? -1) + 1 / width) shares.push(offset / whole);
  }
  return shares;
}

/** Draws the boxes, with a ring around the chosen function's and around `marked`. */
export function paint(
  canvas: HTMLCanvasElement,
  store: Store,
  viewport: Viewport,
  visible: readonly PlacedBox[],
  marked: Box | undefined,
): void {
  const { graph, theme, matches, zoomed, chosen } = store;
  const { rowHeight, scrollTop } = viewport;
  const ratio = devicePixelRatio;
  const snap = (length: number): number => Math.round(length * ratio) / ratio;
  // Setting the size clears the canvas too.
  canvas.width = Math.round(viewport.width * ratio);
  canvas.height = Math.round(viewport.height * ratio);
  canvas.style.width = `${canvas.width / ratio}px`;
  canvas.style.height = `${canvas.height / ratio}px`;
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  context.scale(ratio, ratio);
  context.font = `12px ${getComputedStyle(canvas).fontFamily}`;
  const measure = (text: string): number => widthOfText(context, text);
  const surface = SURFACES[theme];

  const rings = new Path2D();
  for (const placed of visible) {
    const { box, x, width, count } = placed;
    const left = snap(x);
    const top = snap(box.depth * rowHeight - scrollTop);
    const inner = Math.max(snap(x + width) - left - (width >= 3 ? 1 : 0), 1 / ratio);
    const height = rowHeight - 1;
    const isMatch = count === 1 && matches?.marks[box.function] === 1;
    const isFaded = matches ? !isMatch : box.depth < zoomed.depth;
    const swatch = isMatch ? 'match' : swatchOf(graph, placed);
    const fill = SWATCHES[swatch][theme];
    const opacity = !isFaded ? 1 : matches ? UNMATCHED_OPACITY : ANCESTOR_OPACITY;
    context.globalAlpha = opacity;
    context.fillStyle = fill;
    context.fillRect(left, top, inner, height);
    if (count > 1) {
      context.globalAlpha = 1;
      context.fillStyle = SWATCHES.match[theme];
      for (const share of matchesInRun(store, placed))
        context.fillRect(left + share * (inner - 1), top, 1, height);
      context.fillStyle = surface.muted;
      context.textAlign = 'start';
      for (const part of labelOfRun(runOf(count), inner, measure))
        context.fillText(part.text, left + part.x, top + part.baseline);
      continue;
    }
    if (box.estimated > 0) {
      context.fillStyle = SWATCHES.estimated[theme];
      context.fillRect(
        left,
        top + height - ESTIMATE_BAR,
        (inner * box.estimated) / box.total,
        ESTIMATE_BAR,
      );
    }

    if (box === marked || box.frame === chosen) {
      rings.rect(left + 0.75, top + 0.75, Math.max(inner - 1.5, 0.5), height - 1.5);
    }
    context.fillStyle = isFaded ? surface.muted : inkOn(fill);
    for (const part of labelOf(graph, box, inner, measure)) {
      context.globalAlpha = part.role === 'name' ? 1 : FIGURE_OPACITY;
      context.textAlign = part.anchor;
      context.fillText(part.text, left + part.x, top + part.baseline);
    }
  }
  context.globalAlpha = 1;
  context.strokeStyle = surface.text;
  context.lineWidth = 1.5;
  context.stroke(rings);
}
