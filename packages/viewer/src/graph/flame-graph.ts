import {
  type Box,
  emptyMessageOf,
  type PlacedBox,
  rankWithin,
  rowHeightOf,
  runOf,
  spanToSpread,
  tooltipOf,
} from '@ljprof/views';
import type { Store } from '../state/store';
import { stopsOnPathTo } from '../state/zoom';
import { changeWatcher, html } from '../widgets/dom';
import { paint, type Viewport, visibleBoxes } from './paint';
import { card, hideTooltip, showTooltip } from './tooltip';

/** Rows that stay in sight around a box that is scrolled to. */
const MARGIN_ROWS = 2;

/** The canvas. It is as large as its pane, and stays put while an empty element scrolls behind it. */
export class FlameGraph {
  private readonly canvas = html('canvas');
  private readonly rows = html('div', {}, this.canvas);
  private readonly message = html('p', { class: 'empty', role: 'status' });
  private readonly announcer = html('div', { class: 'unseen', 'aria-live': 'polite' });
  private readonly scroller = html(
    'div',
    {
      class: 'flames',
      tabindex: 0,
      role: 'application',
      'aria-label': 'Flame graph. Arrow keys move, Enter zooms in and Backspace zooms out.',
    },
    this.rows,
  );
  readonly element = html('div', { class: 'graph' }, this.scroller, this.message, this.announcer);

  private readonly rowHeight: number;
  private visible: readonly PlacedBox[] = [];
  /** The box under the pointer, or where the arrow keys have got to. */
  private marked: Box | undefined;
  private readonly changed = {
    zoom: changeWatcher(),
    chosen: changeWatcher(),
  };

  constructor(private readonly store: Store) {
    this.rowHeight = rowHeightOf(store.graph);
    const { canvas, scroller } = this;
    canvas.addEventListener('pointermove', (event) => this.hover(event));
    canvas.addEventListener('pointerleave', () => this.unmark());
    canvas.addEventListener('click', (event) => this.click(event));
    scroller.addEventListener('scroll', () => {
      store.history.scrolled(scroller.scrollTop);
      this.draw();
    });
    scroller.addEventListener('wheel', () => this.unmark(), { passive: true });
    scroller.addEventListener('blur', () => this.unmark());
  }

  /** To be called once the element is in the page. */
  start(): void {
    this.store.subscribe(() => this.update());
    new ResizeObserver(() => this.draw()).observe(this.scroller);
  }

  focus(): void {
    this.scroller.focus({ preventScroll: true });
  }

  /** Whether the key was one of the graph's. */
  handleKey(key: string): boolean {
    const { store } = this;
    const from = this.marked ?? store.zoomed;
    const run = this.visible.find(({ box, count }) => box === from && count > 1);
    if (key === 'Enter' && run) this.spread(run, 0);
    else if (key === 'Enter') store.zoomTo(from);
    else if (key === 'Backspace' && store.span) store.zoomTo(store.zoomed);
    else if (key === ' ') store.choose(from.parent && from.frame);
    else if (key === 'Backspace') store.zoomTo(stopsOnPathTo(store.zoomed).at(-2) ?? store.zoomed);
    else if (key.startsWith('Arrow')) this.moveTo(this.neighbourOf(from, key) ?? from);
    else return false;
    this.focus();
    return true;
  }

  private update(): void {
    const { store, changed } = this;
    const { boxes, zoomed, chosen } = store;
    this.message.textContent =
      boxes.root.width > 0
        ? ''
        : store.bounds
          ? 'Nothing is in this range.'
          : emptyMessageOf(store.profile, store.graph);
    this.element.style.setProperty(
      '--graph-height',
      `${(boxes.root.height + 1) * this.rowHeight}px`,
    );
    this.rows.style.height = `${(zoomed.depth + zoomed.height + 1) * this.rowHeight}px`;
    const isZoomed = changed.zoom(zoomed, store.span);
    if (isZoomed) {
      hideTooltip();
      this.marked = undefined;
    }
    const isOtherFunction = changed.chosen(chosen) && chosen && chosen !== zoomed.frame;
    const { scrollTop } = store.history;
    if (store.hasTravelled && scrollTop > 0) this.scroller.scrollTop = scrollTop;
    else if (isZoomed) this.revealCallees(zoomed);
    const mayMove = !store.hasTravelled || scrollTop === 0;
    if (mayMove && isOtherFunction && chosen !== this.marked?.frame) this.revealChosen();
    store.history.scrolled(this.scroller.scrollTop);
    this.draw();
  }

  private get viewport(): Viewport {
    const { clientWidth: width, clientHeight, scrollTop } = this.scroller;
    const height = Math.min(clientHeight, this.rows.offsetHeight, innerHeight);
    return { width, height, scrollTop, rowHeight: this.rowHeight };
  }

  private draw(): void {
    const { viewport } = this;
    this.visible = visibleBoxes(this.store, viewport);
    paint(this.canvas, this.store, viewport, this.visible, this.marked);
  }

  private reveal({ depth }: Box): void {
    const { scroller, rowHeight } = this;
    const top = depth * rowHeight;
    const { scrollTop, clientHeight } = scroller;
    if (top < scrollTop) scroller.scrollTop = top - MARGIN_ROWS * rowHeight;
    else if (top + rowHeight > scrollTop + clientHeight) {
      scroller.scrollTop = top - clientHeight / 2;
    }
  }

  /** Scrolls no farther than it takes to show what is beneath a box, and keeps the box in sight. */
  private revealCallees({ depth, height }: Box): void {
    const { scroller, rowHeight } = this;
    const toShowAll = (depth + height + 1) * rowHeight - scroller.clientHeight;
    scroller.scrollTop = Math.min(
      Math.max(scroller.scrollTop, toShowAll),
      (depth - MARGIN_ROWS) * rowHeight,
    );
  }

  /** Scrolls to the chosen function's widest box. */
  private revealChosen(): void {
    const whole = { ...this.viewport, scrollTop: 0, height: Infinity };
    let widest: PlacedBox | undefined;
    // An inverted graph has a box for each function in its first row.
    for (const placed of this.store.boxes.inverted ? [] : visibleBoxes(this.store, whole)) {
      const isChosen = placed.count === 1 && placed.box.frame === this.store.chosen;
      if (isChosen && placed.width > (widest?.width ?? 0)) widest = placed;
    }
    if (widest) this.reveal(widest.box);
  }

  private placedAt({ offsetX, offsetY }: MouseEvent): PlacedBox | undefined {
    const depth = Math.floor((offsetY + this.scroller.scrollTop) / this.rowHeight);
    return this.visible.find(
      ({ box, x, width }) => box.depth === depth && offsetX >= x && offsetX < x + width,
    );
  }

  private hover(event: MouseEvent): void {
    const placed = this.placedAt(event);
    this.canvas.style.cursor = placed ? 'pointer' : '';
    if (!placed) return this.unmark();
    const content = placed.count > 1 ? runOf(placed.count) : card(this.store.graph, placed.box);
    showTooltip(content, event.clientX, event.clientY);
    if (placed.box === this.marked) return;
    this.marked = placed.box;
    this.draw();
  }

  private click(event: MouseEvent): void {
    const placed = this.placedAt(event);
    if (!placed) return this.store.choose(undefined);
    if (placed.count === 1) this.store.zoomTo(placed.box);
    else this.spread(placed, (event.offsetX - placed.x) / placed.width);
  }

  /** Gives the whole width to a run of thin boxes or, if they are too many, to those near a share of its width. */
  private spread(run: PlacedBox, share: number): void {
    const { boxes } = this.store;
    const span = spanToSpread(boxes, run, this.viewport.width, () => rankWithin(boxes, run, share));
    this.store.zoomTo(run.box.parent as Box, span);
  }

  private unmark(): void {
    hideTooltip();
    if (!this.marked) return;
    this.marked = undefined;
    this.draw();
  }

  private neighbourOf(box: Box, key: string): Box | undefined {
    const { boxes, zoomed } = this.store;
    if (key === 'ArrowUp') return box.parent;
    if (key === 'ArrowDown') {
      if (box.depth >= zoomed.depth)
        return boxes.childrenOf(box).at(box === zoomed ? (this.store.span?.rank ?? 0) : 0);
      let below = zoomed;
      while (below.parent && below.parent !== box) below = below.parent;
      return below;
    }
    const row = this.visible.filter((placed) => placed.box.depth === box.depth);
    row.sort((a, b) => a.x - b.x);
    const index = row.findIndex((placed) => placed.box === box);
    return row[index + (key === 'ArrowLeft' ? -1 : 1)]?.box;
  }

  private moveTo(box: Box): void {
    this.marked = box;
    this.reveal(box);
    // In a small window the page scrolls too.
    this.element.scrollIntoView({ block: 'nearest' });
    this.draw();
    const { graph } = this.store;
    const { left, top } = this.canvas.getBoundingClientRect();
    const x = this.visible.find((placed) => placed.box === box)?.x ?? 0;
    const y = (box.depth + 0.5) * this.rowHeight - this.scroller.scrollTop;
    showTooltip(card(graph, box), left + x, top + y);
    this.announcer.textContent = tooltipOf(graph, box);
  }
}
