import { VM_STATES } from '@ljprof/base';
import { filterProfile, type Frame, type Metric, metricsOf, type Profile } from '@ljprof/profile';
import {
  type Box,
  BoxTree,
  buildGraph,
  type Graph,
  type PageData,
  type Theme,
  unpackProfile,
} from '@ljprof/views';
import { changeWatcher } from '../widgets/dom';
import { prefersDark, systemTheme } from '../widgets/theme';
import { type Matches, search } from './search';
import { type Choices, defaultView, formatView, parseView, type View } from './view';
import { addressOf, boxAtAddress, counterpartOf, keyOf } from './zoom';

/** What both sides of a comparison have. */
function choicesOf(sides: readonly Profile[], first: Metric): Choices {
  const hasStates = sides.every(({ rows }) => rows.state || rows.stack.length === 0);
  // A side that could not tell its survivors has 0 for them, and all the other's would seem new.
  const isUnfair = sides.length > 1 && sides.some(({ heap }) => heap?.leaks.conclusive === false);
  return {
    metrics: metricsOf(sides[0])
      .filter((metric) => sides.every(({ values }) => values[metric]))
      .filter((metric) => metric === first || !(isUnfair && metric.startsWith('survived'))),
    states: VM_STATES.filter(
      (state) => hasStates && sides.some(({ rows }) => rows.state?.includes(state)),
    ),
  };
}

/** The view, and all that follows from it. Each part is worked out again only when it must be. */
export class Store {
  readonly profile: Profile;
  readonly baseline: Profile | undefined;
  readonly choices: Choices;
  view: View;
  graph!: Graph;
  boxes!: BoxTree;
  zoomed!: Box;
  chosen: Frame | undefined;
  matches: Matches | undefined;

  private readonly defaults: View;
  private readonly listeners: (() => void)[] = [];
  private readonly changed = {
    graph: changeWatcher(),
    boxes: changeWatcher(),
    zoom: changeWatcher(),
    chosen: changeWatcher(),
    search: changeWatcher(),
  };

  constructor(
    readonly data: PageData,
    readonly signal: AbortSignal,
  ) {
    this.profile = unpackProfile(data.profile);
    this.baseline = data.baseline ? unpackProfile(data.baseline) : undefined;
    this.choices = choicesOf(
      this.baseline ? [this.profile, this.baseline] : [this.profile],
      data.metric,
    );
    this.defaults = defaultView(data.metric);
    this.view = this.viewInUrl();
    this.derive();
    addEventListener(
      'hashchange',
      () => {
        this.view = this.viewInUrl();
        this.derive();
        this.notify();
      },
      { signal },
    );
    prefersDark().addEventListener('change', () => this.notify(), { signal });
  }

  get theme(): Theme {
    if (this.view.theme !== 'system') return this.view.theme;
    return systemTheme();
  }

  /** Calls `listener` now and after each change. */
  subscribe(listener: () => void): void {
    this.listeners.push(listener);
    listener();
  }

  update(change: Partial<View>): void {
    const { view, boxes, zoomed } = this;
    this.view = { ...view, ...change };
    this.derive();
    if (this.boxes !== boxes) {
      const isTurned = this.boxes.inverted !== boxes.inverted;
      const zoom = isTurned ? '' : addressOf(counterpartOf(zoomed, this.boxes));
      this.view = { ...this.view, zoom };
      this.derive();
    }
    this.notify();
    const url = formatView(this.view, this.defaults);
    try {
      // The browser's Back button undoes a zoom.
      if (this.view.zoom === view.zoom) history.replaceState(null, '', url);
      else history.pushState(null, '', url);
    } catch {
      // Sandboxed frames refuse, as Safari does when changes come fast. The page works without.
    }
  }

  zoomTo(box: Box): void {
    this.update({ zoom: addressOf(box), function: box.parent ? keyOf(box.frame) : '' });
  }

  choose(frame: Frame | undefined): void {
    this.update({ function: frame ? keyOf(frame) : '' });
  }

  private viewInUrl(): View {
    return parseView(location.hash, this.defaults, this.choices);
  }

  private notify(): void {
    for (const listener of this.listeners) listener();
  }

  private filtered(profile: Profile): Profile {
    const { frames, state } = this.view;
    return filterProfile(profile, { frames, states: state ? [state] : [] });
  }

  private derive(): void {
    const { view, changed, baseline } = this;
    if (changed.graph(view.metric, view.frames, view.state)) {
      this.graph = buildGraph(this.filtered(this.profile), {
        metric: view.metric,
        baseline: baseline && this.filtered(baseline),
        absolute: this.data.absolute,
      });
    }
    const { graph } = this;
    if (changed.boxes(graph, view.direction)) {
      this.boxes = new BoxTree(graph, view.direction === 'inverted');
    }
    if (changed.zoom(this.boxes, view.zoom)) this.zoomed = boxAtAddress(this.boxes, view.zoom);
    if (changed.chosen(graph, view.function)) {
      const name = view.function.slice(view.function.indexOf(':') + 1);
      this.chosen = graph.tree.functions.find(
        (frame) => frame.name === name && keyOf(frame) === view.function,
      );
    }
    if (changed.search(graph, view.search)) {
      this.matches = view.search ? search(graph, view.search) : undefined;
    }
  }
}
