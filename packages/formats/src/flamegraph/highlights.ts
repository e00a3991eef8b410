import { type Frame, METRICS } from '@ljprof/profile';
import { formatAmount, formatShare } from '../numbers';
import { changeText, growthOf, isNoise } from './change';
import { shareOf } from './describe';
import { functionAmounts } from './function-amounts';
import type { Graph } from './graph';
import type { Swatch } from './palette';

export interface Highlight {
  readonly frame: Frame;
  readonly swatch: Swatch;
  readonly figure: string;
  readonly aside: string;
}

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

function mostChanged(graph: Graph, title: string, sign: 1 | -1): HighlightList {
  const entries = functionAmounts(graph)
    .map((entry) => ({ entry, size: sign * growthOf(graph, entry, 'self') }))
    .filter(({ entry, size }) => size > 0 && !isNoise(graph, entry, 'self'))
    .sort((a, b) => b.size - a.size);
  const items = entries.slice(0, LIST_LENGTH).map(({ entry }) => ({
    frame: entry.frame,
    swatch: sign > 0 ? ('grew-much' as const) : ('shrank-much' as const),
    figure: shareOf(graph, entry, 'self'),
    aside: changeText(graph, entry, 'self'),
  }));
  return { title, items };
}

function listsOf(graph: Graph): HighlightList[] {
  if (graph.before) {
    return [
      mostChanged(graph, 'Grew most, by self', 1),
      mostChanged(graph, 'Shrank most, by self', -1),
    ];
  }
  if (METRICS[graph.metric].kind === 'memory') return [hottest(graph, 'Largest sites', () => true)];
  return [
    hottest(
      graph,
      'Hottest Lua functions, by self with their traces',
      ({ kind }) => kind === 'lua',
    ),
    hottest(
      graph,
      'Hottest of the rest, by self',
      ({ kind }) => kind !== 'lua' && kind !== 'trace',
    ),
  ];
}

/** What a still picture lists, since a function that is spread over many boxes shows in none. */
export function highlightsOf(graph: Graph): HighlightList[] {
  return listsOf(graph).filter(({ items }) => items.length > 0);
}
