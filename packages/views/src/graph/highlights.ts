import { formatBytes, formatShare } from '@ljprof/base';
import { type Frame, placedSuspects, type Profile } from '@ljprof/profile';
import { shareOf } from '../labels/describe';
import type { Swatch } from '../labels/palette';
import { amountText } from '../labels/values';
import type { FunctionAmounts } from './amounts';
import { changeText, growthOf, isNoise } from './change';
import { functionAmountsAt } from './function-amounts';
import type { Graph } from './graph';

export interface Highlight {
  readonly frame: Frame;
  readonly swatch: Swatch;
  readonly figure: string;
  readonly aside: string;
}

/** How the lists of a CPU graph are ranked, since their figures are not the boxes' totals. */
export const CPU_RANKING = "by self, with a Lua function's traces";

export interface HighlightList {
  readonly title: string;
  /** What it is ranked by, where that is not plain. */
  readonly basis?: string;
  readonly items: readonly Highlight[];
}

const LIST_LENGTH = 5;

function hottest(graph: Graph, isListed: (frame: Frame) => boolean): Highlight[] {
  const entries = [...graph.heat].filter(([frame]) => isListed(frame)).slice(0, LIST_LENGTH);
  return entries.map(([frame, value]) => ({
    frame,
    swatch: `${frame.kind}-hot`,
    figure: amountText(graph, value),
    aside: formatShare(value, graph.after.sum),
  }));
}

function mostChanged(graph: Graph, changed: readonly FunctionAmounts[], sign: 1 | -1): Highlight[] {
  const sizeOf = (entry: FunctionAmounts): number => sign * growthOf(graph, entry, 'self');
  const entries = changed
    .filter((entry) => sizeOf(entry) > 0)
    .sort((a, b) => sizeOf(b) - sizeOf(a));
  return entries.slice(0, LIST_LENGTH).map((entry) => ({
    frame: entry.frame,
    swatch: sign > 0 ? 'grew-much' : 'shrank-much',
    figure: shareOf(graph, entry, 'self'),
    aside: changeText(graph, entry, 'self'),
  }));
}

function listsOf(graph: Graph): HighlightList[] {
  const hasCalls = graph.subject === 'function';
  if (graph.before) {
    const changed = graph.tree.functions
      .map((_, index) => functionAmountsAt(graph, index))
      .filter((entry) => !isNoise(graph, entry, 'self'));
    const basis = hasCalls ? 'by self' : undefined;
    return [
      { title: 'Grew most', basis, items: mostChanged(graph, changed, 1) },
      { title: 'Shrank most', basis, items: mostChanged(graph, changed, -1) },
    ];
  }
  if (!hasCalls) return [{ title: 'Largest', items: hottest(graph, () => true) }];
  return [
    {
      title: 'Hottest in Lua',
      basis: CPU_RANKING,
      items: hottest(graph, ({ kind }) => kind === 'lua'),
    },
    {
      title: 'Hottest outside Lua',
      items: hottest(graph, ({ kind }) => kind !== 'lua' && kind !== 'trace'),
    },
  ];
}

/** Where to look first, by self value: a function that is spread over many boxes shows in none. */
export function highlightsOf(graph: Graph): HighlightList[] {
  return listsOf(graph).filter(({ items }) => items.length > 0);
}

/** The suspects of a memory profile, which in a graph seldom stand out. */
export function leakHighlightsOf(profile: Profile, { before }: Graph): HighlightList[] {
  const items = placedSuspects(profile)
    .slice(0, LIST_LENGTH)
    .map(({ frame, bytes, young }): Highlight => ({
      frame,
      swatch: `${frame.kind}-hot`,
      figure: formatBytes(bytes),
      aside: young ? 'too young to judge' : 'growing',
    }));
  return before || items.length === 0 ? [] : [{ title: 'Suspected leak', items }];
}
