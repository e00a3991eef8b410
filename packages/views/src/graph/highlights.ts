import { formatAmount, formatShare } from '@ljprof/base';
import { type Frame, METRICS, type Profile } from '@ljprof/profile';
import { shareOf } from '../labels/describe';
import type { Swatch } from '../labels/palette';
import { changeText, growthOf, isNoise } from './change';
import { type FunctionAmounts, noAmountsFor } from './function-amounts';
import { addTotal, buildGraph, type Graph, ownerOf } from './graph';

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
  readonly items: readonly Highlight[];
}

const LIST_LENGTH = 5;

function hottest(graph: Graph, title: string, isListed: (frame: Frame) => boolean): HighlightList {
  const entries = [...graph.heat].filter(([frame]) => isListed(frame)).slice(0, LIST_LENGTH);
  const items = entries.map(([frame, value]) => ({
    frame,
    swatch: `${frame.kind}-hot` as const,
    figure: formatAmount(value, graph.unit),
    aside: formatShare(value, graph.after.sum),
  }));
  return { title, items };
}

/** Each function with the self values that it answers for as its totals. */
function ownAmounts(graph: Graph): FunctionAmounts[] {
  const { tree } = graph;
  const entries = new Array<FunctionAmounts | undefined>(tree.functions.length);
  for (let node = 0; node < tree.function.length; node++) {
    const owner = ownerOf(tree, node);
    addTotal((entries[owner] ??= noAmountsFor(tree.functions[owner])), graph, node, 'self');
  }
  return entries.filter((entry) => entry !== undefined);
}

function mostChanged(graph: Graph, own: readonly FunctionAmounts[], sign: 1 | -1): HighlightList {
  const title = sign > 0 ? 'Grew most' : 'Shrank most';
  const entries = own
    .map((entry) => ({ entry, size: sign * growthOf(graph, entry, 'total') }))
    .filter(({ entry, size }) => size > 0 && !isNoise(graph, entry, 'total'))
    .sort((a, b) => b.size - a.size);
  const items = entries.slice(0, LIST_LENGTH).map(({ entry }) => ({
    frame: entry.frame,
    swatch: sign > 0 ? ('grew-much' as const) : ('shrank-much' as const),
    figure: shareOf(graph, entry),
    aside: changeText(graph, entry, 'total'),
  }));
  return { title, items };
}

function listsOf(graph: Graph): HighlightList[] {
  if (graph.before) {
    const own = ownAmounts(graph);
    return [mostChanged(graph, own, 1), mostChanged(graph, own, -1)];
  }
  if (METRICS[graph.metric].kind === 'memory') return [hottest(graph, 'Largest', () => true)];
  return [
    hottest(graph, 'Hottest in Lua', ({ kind }) => kind === 'lua'),
    hottest(graph, 'Hottest outside Lua', ({ kind }) => kind !== 'lua' && kind !== 'trace'),
  ];
}

/** Where to look first, by self value: a function that is spread over many boxes shows in none. */
export function highlightsOf(graph: Graph): HighlightList[] {
  return listsOf(graph).filter(({ items }) => items.length > 0);
}

/** The leaks, for a graph of another metric, where they seldom stand out. */
export function leakHighlightsOf(profile: Profile, { before, metric }: Graph): HighlightList[] {
  if (before || metric.startsWith('survived') || !profile.values.survived_space) return [];
  const lists = highlightsOf(buildGraph(profile, { metric: 'survived_space' }));
  return lists.map(({ items }) => ({ title: METRICS.survived_space.label, items }));
}
