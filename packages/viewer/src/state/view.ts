import { printable, type VmState } from '@ljprof/base';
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
  /** The label that stacks are rooted at, as `--by` takes it, or empty. */
  readonly by: string;
  readonly lines: 'joined' | 'apart';
  readonly unit: 'samples' | 'time';
  readonly compare: 'shares' | 'amounts';
  /** As `--range` takes it, or empty. */
  readonly range: string;
  readonly search: string;
  /** The box that fills the width, as `addressOf` gives it. */
  readonly zoom: string;
  /** Those of its children that fill the width in its place, as `spreadOf` gives them. */
  readonly spread: string;
  /** The chosen function, as `keyOf` gives it. */
  readonly function: string;
  /** The suspected leak whose likely line the chosen function is, if it was chosen as that. */
  readonly suspect: string;
  readonly sort: SortColumn;
  readonly order: 'normal' | 'reversed';
  readonly table: 'shown' | 'hidden';
  /** The table's width in pixels, or empty. */
  readonly width: string;
  readonly theme: 'system' | 'light' | 'dark';
}

/** Where the reader is. Back and Forward change these, and leave the rest as it is. */
export const PLACE_FIELDS = ['direction', 'by', 'range', 'zoom', 'spread'] as const;

/** How the reader likes the page. These alone carry over to another profile. */
export const PREFERENCE_FIELDS = ['table', 'width', 'theme'] as const;

export function fieldsOf(view: View, fields: readonly (keyof View)[]): Partial<View> {
  return Object.fromEntries(fields.map((field) => [field, view[field]]));
}

export const FRAME_VIEWS: readonly FrameView[] = ['all', 'lua', 'native'];

/** What a profile lets the reader choose. */
export interface Choices {
  readonly metrics: readonly Metric[];
  readonly states: readonly VmState[];
  readonly labels: readonly string[];
  readonly hasLines: boolean;
  readonly hasLanguages: boolean;
  readonly canEstimate: boolean;
  readonly canShowTime: boolean;
}

export function defaultView({ metric, inverted, time, absolute }: PageData): View {
  return {
    metric,
    direction: inverted ? 'inverted' : 'top-down',
    callers: 'recorded',
    unit: time ? 'time' : 'samples',
    compare: absolute ? 'amounts' : 'shares',
    by: '',
    lines: 'joined',
    range: '',
    spread: '',
    frames: 'all',
    state: '',
    search: '',
    zoom: '',
    function: '',
    suspect: '',
    width: '',
    sort: 'self',
    order: 'normal',
    table: 'shown',
    theme: 'system',
  };
}

export interface Link {
  readonly view: View;
  /** What it asks for that this page does not have, such as `metric=wall`. */
  readonly refused: readonly string[];
}

/** A URL may be mistyped, or be meant for another profile: what does not fit is passed over. */
export function parseLink(hash: string, defaults: View, choices: Choices): Link {
  const allowed: { [Field in keyof View]?: readonly View[Field][] } = {
    metric: choices.metrics,
    direction: ['top-down', 'inverted'],
    callers: choices.canEstimate ? ['estimated'] : [],
    by: choices.labels,
    lines: choices.hasLines ? ['apart'] : [],
    unit: choices.canShowTime ? ['samples', 'time'] : [],
    compare: ['shares', 'amounts'],
    frames: choices.hasLanguages ? FRAME_VIEWS : [],
    state: choices.states,
    sort: ['total', 'name'],
    order: ['reversed'],
    table: ['hidden'],
    theme: ['light', 'dark'],
  };
  const fields = [...new URLSearchParams(hash.slice(1))].filter(
    ([name, value]) => Object.hasOwn(defaults, name) && value !== defaults[name as keyof View],
  );
  const fits = ([name, value]: string[]): boolean =>
    allowed[name as keyof View]?.some((choice) => choice === value) ?? true;
  return {
    view: { ...defaults, ...Object.fromEntries(fields.filter(fits)) },
    refused: fields.filter((field) => !fits(field)).map((field) => printable(field.join('='))),
  };
}

export function formatView(view: View, defaults: View): string {
  const fields = Object.entries(view).filter(
    ([name, value]) => value !== defaults[name as keyof View],
  );
  return `#${new URLSearchParams(fields)}`;
}
