import { formatBytes, formatShare } from '@ljprof/base';
import {
  placedHolders,
  type Frame,
  inputsOf,
  isTarantoolLua,
  NO_STACK,
  ownerOf,
  placedSuspects,
  type Profile,
} from '@ljprof/profile';
import { shareOf } from '../labels/describe';
import type { Swatch } from '../labels/palette';
import { amountText } from '../labels/values';
import type { FunctionAmounts } from './amounts';
import { changeText, growthOf, isNoise } from './change';
import { functionAmountsAt } from './function-amounts';
import type { Graph } from './graph';

export interface Highlight {
  readonly frame: Frame;
  /** Of a suspect: the line that most likely keeps its blocks or asks for them. */
  readonly likelyFrame?: Frame;
  readonly swatch: Swatch;
  readonly figure: string;
  readonly aside: string;
  /** What else there is to say of it, where there is room. */
  readonly note?: string;
}

/** How the lists of a CPU graph are ranked, since their figures are not the boxes' totals. */
const CPU_RANKING = "by self, with a Lua function's traces";

export interface HighlightList {
  readonly title: string;
  /** What it is ranked by, where that is not plain. */
  readonly basis?: string;
  readonly items: readonly Highlight[];
}

type Ranked = Highlight & { readonly value: number };

const LIST_LENGTH = 5;

const isOutsideLua = ({ kind }: Frame): boolean => kind !== 'lua' && kind !== 'trace';

function highlightOf(graph: Graph, frame: Frame, value: number): Ranked {
  return {
    frame,
    value,
    swatch: `${frame.kind}-hot`,
    figure: amountText(graph, value),
    aside: formatShare(value, graph.after.sum),
  };
}

function hottest(graph: Graph, isListed: (frame: Frame) => boolean): Ranked[] {
  const entries = [...graph.heat].filter(([frame]) => isListed(frame)).slice(0, LIST_LENGTH);
  return entries.map(([frame, value]) => highlightOf(graph, frame, value));
}

/** The functions that pass a test, each with the self values of the others that it calls. */
function hottestWithCallees(graph: Graph, isListed: (frame: Frame) => boolean): Ranked[] {
  const { tree, after } = graph;
  const owners = new Int32Array(tree.parent.length);
  const sums = new Map<number, number>();
  tree.parent.forEach((parent, node) => {
    const own = ownerOf(tree, node);
    const owner = isListed(tree.functions[own]) ? own : (owners[parent] ?? NO_STACK);
    owners[node] = owner;
    if (owner !== NO_STACK && after.self[node] > 0)
      sums.set(owner, (sums.get(owner) ?? 0) + after.self[node]);
  });
  return [...sums]
    .sort(([, a], [, b]) => b - a)
    .slice(0, LIST_LENGTH)
    .map(([owner, value]) => highlightOf(graph, tree.functions[owner], value));
}

/** The holders of a heap snapshot, largest first. */
export function holderHighlights(profile: Profile, graph: Graph): Highlight[] {
  return placedHolders(profile, graph.metric).map(({ holder, frame, amount }) => {
    const { holds, at, alsoHeldBy, isRest } = holder;
    const notes = [
      isRest && 'without the holders below it',
      holds,
      at && `at ${at}`,
      frame.sharedWith && `shared with ${frame.sharedWith}`,
      alsoHeldBy && `also held by ${alsoHeldBy}`,
    ];
    return {
      ...highlightOf(graph, frame, amount),
      note: notes.filter(Boolean).join('; '),
    };
  });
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

function listsOf(profile: Profile, graph: Graph): HighlightList[] {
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
  if (graph.subject === 'holder')
    return [{ title: 'Largest', items: holderHighlights(profile, graph).slice(0, LIST_LENGTH) }];
  if (!hasCalls) return [{ title: 'Largest', items: hottest(graph, () => true) }];
  if (graph.metric === 'wall' || graph.metric === 'stall') {
    const isOwn = (frame: Frame): boolean => frame.kind === 'lua' && !isTarantoolLua(frame);
    return [
      {
        title: 'Most time in Lua',
        basis: 'with the waits and the C that it calls',
        items: hottestWithCallees(graph, isOwn),
      },
      { title: 'Most time outside Lua', items: hottest(graph, isOutsideLua) },
    ];
  }
  // The sampler knows C functions by their Lua names, which say more than the native code beneath them.
  if (inputsOf(profile).some(({ engine }) => engine === 'sampler')) {
    const isNamedInLua = ({ kind }: Frame): boolean => kind !== 'native' && kind !== 'group';
    const lists = [
      {
        title: 'Hottest',
        basis: 'by self, with the native code that it calls',
        items: hottestWithCallees(graph, isNamedInLua),
      },
      { title: 'Hottest native code', items: hottest(graph, ({ kind }) => kind === 'native') },
    ];
    // Where requests run no Lua, as SQL does, its hottest function is a bystander.
    return lists.sort((a, b) => (b.items[0]?.value ?? 0) - (a.items[0]?.value ?? 0));
  }
  return [
    {
      title: 'Hottest in Lua',
      basis: CPU_RANKING,
      items: hottest(graph, ({ kind }) => kind === 'lua'),
    },
    { title: 'Hottest outside Lua', items: hottest(graph, isOutsideLua) },
  ];
}

/** Where to look first, by self value: a function that is spread over many boxes shows in none. */
export function highlightsOf(profile: Profile, graph: Graph): HighlightList[] {
  return listsOf(profile, graph).filter(({ items }) => items.length > 0);
}

/** The suspects of a memory profile, which in a graph seldom stand out. */
export function leakHighlightsOf(profile: Profile, { before }: Graph): HighlightList[] {
  const items = placedSuspects(profile)
    .slice(0, LIST_LENGTH)
    .map(({ frame, likelyFrame, bytes, young }): Highlight => ({
      frame,
      likelyFrame,
      swatch: `${frame.kind}-hot`,
      figure: formatBytes(bytes),
      aside: young ? 'too young to judge' : 'growing',
    }));
  return before || items.length === 0 ? [] : [{ title: 'Suspected leak', items }];
}
