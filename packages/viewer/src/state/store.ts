import { LjprofError } from '@ljprof/base';
import {
  boundsOf,
  filterProfile,
  type Frame,
  type Profile,
  rulerOf,
  selectRange,
} from '@ljprof/profile';
import {
  type Box,
  BoxTree,
  buildGraph,
  type Graph,
  graphOfPart,
  type PageData,
  type Span,
  type Theme,
  unpackProfile,
} from '@ljprof/views';
import { changeWatcher } from '../widgets/dom';
import { prefersDark, systemTheme } from '../widgets/theme';
import { choicesOf } from './choices';
import { ViewHistory } from './history';
import { markFunctions, type Marks, type Matches, matchesIn } from './search';
import { type Choices, defaultView, type View } from './view';
import { addressOf, boxAtAddress, functionOfKey, keyOf, spanOfSpread, spreadOf } from './zoom';

export interface Bounds {
  readonly from: number;
  readonly to: number;
}

/** The view, and all that follows from it. Each part is worked out again only when it must be. */
export class Store {
  readonly profile: Profile;
  readonly baseline: Profile | undefined;
  readonly choices: Choices;
  readonly history: ViewHistory;
  view: View;
  /** The profile through the view's filters: all of its time, and the chosen range. */
  whole!: Profile;
  shown!: Profile;
  shownBaseline: Profile | undefined;
  bounds: Bounds | undefined;
  /** Why the view's range is not used. */
  rangeFault = '';
  graph!: Graph;
  boxes!: BoxTree;
  zoomed!: Box;
  span: Span | undefined;
  chosen: Frame | undefined;
  marks: Marks | undefined;
  matches: Matches | undefined;
  /** Whether the last change came from the browser's history, which also knows how far to scroll. */
  hasTravelled = true;
  /** What made the last change, if that was one of a series. */
  private series: unknown;
  private wholeGraph!: Graph;
  private searching = new AbortController();
  private readonly listeners: (() => void)[] = [];
  private readonly changed = {
    whole: changeWatcher(),
    wholeGraph: changeWatcher(),
    graph: changeWatcher(),
    boxes: changeWatcher(),
    zoom: changeWatcher(),
    marks: changeWatcher(),
    matches: changeWatcher(),
  };

  constructor(
    readonly data: PageData,
    readonly signal: AbortSignal,
    profileId?: string,
  ) {
    this.profile = unpackProfile(data.profile);
    this.baseline = data.baseline ? unpackProfile(data.baseline) : undefined;
    this.choices = choicesOf(this.profile, this.baseline, data.absolute);
    const origin = { profileId, link: data.link };
    this.history = new ViewHistory(defaultView(data), this.choices, origin, signal, (view) =>
      this.show(view, true),
    );
    this.view = this.history.view;
    this.derive();
    prefersDark().addEventListener('change', () => this.show(this.view), { signal });
  }

  get theme(): Theme {
    return this.view.theme === 'system' ? systemTheme() : this.view.theme;
  }

  /** The label that the outermost frames stand for, by the reader's choice or by the command's. */
  get groupedBy(): string | undefined {
    return this.whole.filters?.findLast(({ option }) => option === 'by')?.value;
  }

  /** Calls `listener` now and after each change. */
  subscribe(listener: () => void): void {
    this.listeners.push(listener);
    listener();
  }

  /** Changes that follow each other with the same `series` are one step for the browser's Back. */
  update(change: Partial<View>, series?: unknown): void {
    const isTurned = (['direction', 'by'] as const).some(
      (field) => (change[field] ?? this.view[field]) !== this.view[field],
    );
    const isMoved = isTurned || change.zoom !== undefined;
    const view = {
      ...this.view,
      ...(isTurned && { zoom: '' }),
      ...(isMoved && { spread: '' }),
      ...(change.function !== undefined && { suspect: '' }),
      ...change,
    };
    this.history.write(view, series !== undefined && series === this.series && !this.hasTravelled);
    this.series = series;
    this.show(view);
  }

  /** A step of a drag, which is no place to come back to. */
  preview(change: Partial<View>): void {
    this.show({ ...this.view, ...change });
  }

  zoomTo(box: Box, span?: Span): void {
    this.update({
      zoom: addressOf(box),
      spread: span ? spreadOf(this.boxes, box, span) : '',
      ...(!span && { function: box.parent ? keyOf(box.frame) : '' }),
    });
  }

  /** Shows a stretch that the page points to, without the choices that could hide what is there. */
  goTo(change: Partial<View>): void {
    const { frames, state, callers, lines, zoom, search } = defaultView(this.data);
    this.update({ frames, state, callers, lines, zoom, search, function: '', ...change });
  }

  /** `suspect` is the suspected leak that `frame` is the likely line of. */
  choose(frame: Frame | undefined, suspect?: Frame): void {
    this.update({ function: frame ? keyOf(frame) : '', suspect: suspect ? keyOf(suspect) : '' });
  }

  private show(view: View, hasTravelled = false): void {
    this.view = view;
    this.hasTravelled = hasTravelled;
    this.derive();
    for (const listener of this.listeners) listener();
  }

  private filtered(profile: Profile, range?: string): Profile {
    const { frames, state, callers, by, lines } = this.view;
    return filterProfile(profile, {
      frames,
      states: state ? [state] : [],
      callers,
      range,
      by: by || undefined,
      lines: lines === 'apart',
    });
  }

  private graphOf(profile: Profile): Graph {
    const { metric, unit, compare } = this.view;
    return buildGraph(profile, {
      metric,
      baseline: this.shownBaseline,
      absolute: compare === 'amounts',
      time: unit === 'time',
    });
  }

  private placeRange(): Bounds | undefined {
    const { profile, view } = this;
    this.rangeFault = '';
    if (!view.range || !profile.order || this.baseline) return undefined;
    try {
      return boundsOf(view.range, rulerOf(profile.order, profile));
    } catch (error) {
      if (!(error instanceof LjprofError)) throw error;
      this.rangeFault = error.message;
      return undefined;
    }
  }

  private deriveGraph(): void {
    const { view, changed } = this;
    if (changed.whole(view.frames, view.state, view.callers, view.by, view.lines)) {
      this.whole = this.filtered(this.profile);
      this.shownBaseline = this.baseline && this.filtered(this.baseline);
    }
    if (changed.wholeGraph(this.whole, view.metric, view.unit, view.compare))
      this.wholeGraph = this.graphOf(this.whole);
    if (!changed.graph(this.wholeGraph, view.range)) return;
    const bounds = (this.bounds = this.placeRange());
    if (!bounds) {
      [this.shown, this.graph] = [this.whole, this.wholeGraph];
    } else if (view.callers === 'estimated') {
      // As in the command, only the samples of the range are witnesses.
      this.graph = this.graphOf((this.shown = this.filtered(this.profile, view.range)));
    } else {
      this.shown = selectRange(this.whole, bounds.from, bounds.to);
      this.graph = graphOfPart(this.wholeGraph, this.shown);
    }
  }

  private startSearch(): void {
    this.searching.abort();
    const { signal } = (this.searching = new AbortController());
    const search = this.view.search.trim();
    const marks = search ? markFunctions(this.graph.tree.functions, search, signal) : undefined;
    if (!(marks instanceof Promise)) return void (this.marks = marks);
    this.marks = 'Searching…';
    void marks.then((found) => {
      if (signal.aborted || this.signal.aborted) return;
      this.marks = found;
      this.show(this.view);
    });
  }

  private derive(): void {
    this.deriveGraph();
    const { view, changed, graph } = this;
    if (changed.boxes(graph, view.direction))
      this.boxes = new BoxTree(graph, view.direction === 'inverted');
    if (changed.zoom(this.boxes, view.zoom, view.spread)) {
      this.zoomed = boxAtAddress(this.boxes, view.zoom, view.frames);
      this.span = spanOfSpread(this.boxes, this.zoomed, view.spread);
    }
    this.chosen = graph.tree.functions[functionOfKey(graph, view.function)];
    if (changed.marks(graph.tree.functions, view.search)) this.startSearch();
    if (changed.matches(graph, this.marks)) {
      this.matches = typeof this.marks === 'object' ? matchesIn(graph, this.marks) : undefined;
    }
  }
}
