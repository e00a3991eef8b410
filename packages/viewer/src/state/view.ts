import { VM_STATES, type VmState } from '@ljprof/base';
import type { FrameView, Metric } from '@ljprof/profile';
import type { PageData } from '@ljprof/views';

export type SortColumn = 'self' | 'total' | 'name';

/** Everything that the reader has chosen. It is kept in the URL. */
export interface View {
  readonly metric: Metric;
  readonly direction: 'top-down' | 'inverted';
  readonly frames: FrameView;
  readonly state: VmState | '';
  readonly callers: 'recorded' | 'estimated';
  readonly unit: 'samples' | 'time';
  /** As `--range` takes it, or empty. */
  readonly range: string;
  readonly search: string;
  /** The box that fills the width, as `addressOf` gives it. */
  readonly zoom: string;
  /** Those of its children that fill the width in its place, as `spreadOf` gives them. */
  readonly spread: string;
  /** The chosen function, as `keyOf` gives it. */
  readonly function: string;
  readonly sort: SortColumn;
  readonly order: 'normal' | 'reversed';
  readonly table: 'shown' | 'hidden';
  readonly theme: 'system' | 'light' | 'dark';
}

/** Where the reader is. Back and Forward change these, and leave the rest as it is. */
export const PLACE_FIELDS = ['direction', 'range', 'zoom', 'spread'] as const;

export const FRAME_VIEWS: readonly FrameView[] = ['all', 'lua', 'native'];

/** What a profile lets the reader choose. */
export interface Choices {
  readonly metrics: readonly Metric[];
  readonly states: readonly VmState[];
  readonly canEstimate: boolean;
  readonly canShowTime: boolean;
}

export function defaultView({ metric, inverted, time }: PageData): View {
  return {
    metric,
    direction: inverted ? 'inverted' : 'top-down',
    callers: 'recorded',
    unit: time ? 'time' : 'samples',
    range: '',
    spread: '',
    frames: 'all',
    state: '',
    search: '',
    zoom: '',
    function: '',
    sort: 'self',
    order: 'normal',
    table: 'shown',
    theme: 'system',
  };
}

/** A URL may be mistyped, or be meant for another profile: what does not fit is passed over. */
export function parseView(hash: string, defaults: View, choices: Choices): View {
  const allowed: { [Field in keyof View]?: readonly View[Field][] } = {
    metric: choices.metrics,
    direction: ['top-down', 'inverted'],
    callers: choices.canEstimate ? ['estimated'] : [],
    unit: choices.canShowTime ? ['samples', 'time'] : [],
    frames: FRAME_VIEWS,
    state: VM_STATES.filter((state) => choices.states.includes(state)),
    sort: ['total', 'name'],
    order: ['reversed'],
    table: ['hidden'],
    theme: ['light', 'dark'],
  };
  const fields = [...new URLSearchParams(hash.slice(1))].filter(
    ([name, value]) =>
      Object.hasOwn(defaults, name) &&
      (allowed[name as keyof View]?.some((choice) => choice === value) ?? true),
  );
  return { ...defaults, ...Object.fromEntries(fields) };
}

export function formatView(view: View, defaults: View): string {
  const fields = Object.entries(view).filter(
    ([name, value]) => value !== defaults[name as keyof View],
  );
  return `#${new URLSearchParams(fields)}`;
}
