// A zoom is kept as the names on the way to its box, so that it outlasts a change of view or of file.
import { Numbering } from '@ljprof/base';
import { type Frame, type FrameView, luaFrameName, NO_STACK } from '@ljprof/profile';
import {
  type Box,
  type BoxTree,
  type Graph,
  indexOfFunction,
  NO_FUNCTION,
  pathTo,
  type Span,
} from '@ljprof/views';

/** A function's identity, which outlasts a change of view. */
export function keyOf({ kind, name }: Frame): string {
  return `${kind}:${name}`;
}

const keysWithoutNames = new WeakMap<readonly Frame[], Map<string, number>>();

/** The functions that source has named, by the keys that they had without it. */
function namedFunctions(functions: readonly Frame[]): Map<string, number> {
  let known = keysWithoutNames.get(functions);
  if (known) return known;
  keysWithoutNames.set(functions, (known = new Map()));
  for (const [index, frame] of functions.entries()) {
    if (frame.functionName === undefined) continue;
    const name = luaFrameName({ ...frame, functionName: undefined });
    known.set(keyOf({ ...frame, name }), index);
  }
  return known;
}

/** An index into the graph's functions, or `NO_FUNCTION`. A key holds when source is added or taken away. */
export function functionOfKey(graph: Graph, key: string): number {
  if (key === '') return NO_FUNCTION;
  const colon = key.indexOf(':');
  const [kind, name] = [key.slice(0, colon), key.slice(colon + 1)];
  const exact = indexOfFunction(graph, { kind, name });
  if (exact !== NO_FUNCTION) return exact;
  const place = name.replace(/^(\[trace\] )?.*? \((.*:\d+)\)$/, '$1$2');
  return (
    namedFunctions(graph.tree.functions).get(key) ?? indexOfFunction(graph, { kind, name: place })
  );
}

/** A function that recurs is written as its number, from the second time on. */
export function addressOf(box: Box): string {
  const seen = new Numbering<Frame>();
  const steps = pathTo(box)
    .slice(1)
    .map(({ frame }) => {
      const known = seen.values.length;
      const number = seen.of(frame);
      return number < known ? number : keyOf(frame).replaceAll(';', '\\x3B');
    });
  return steps.join(';');
}

function keysIn(address: string): string[] {
  const names: string[] = [];
  return address.split(';').map((step) => {
    if (/^\d+$/.test(step)) return names[Number(step)] ?? '';
    return names[names.push(step.replaceAll('\\x3B', ';')) - 1];
  });
}

function follow(boxes: BoxTree, path: readonly number[]): Box | undefined {
  let box: Box | undefined = boxes.root;
  for (const wanted of path)
    if (box) [box] = boxes.childrenOf(box).filter((each) => each === wanted);
  return box;
}

/**
 * The whole path of the node that has these functions above it, in order. Frames of the other language
 * may lie between them freely; the fewer others do, the better, and then the wider.
 */
function nearestPath(
  { tree, after, before }: Graph,
  path: readonly number[],
): number[] | undefined {
  const isNative = (index: number): boolean => tree.functions[index].kind === 'native';
  const languages = new Set(path.map(isNative));
  const matched = new Int32Array(tree.parent.length);
  const strangers = new Int32Array(tree.parent.length);
  const widthOf = (node: number): number => after.total[node] + (before?.total[node] ?? 0);
  let best = NO_STACK;
  tree.parent.forEach((parent, node) => {
    const soFar = parent === NO_STACK ? 0 : matched[parent];
    const isNext = tree.function[node] === path[soFar];
    matched[node] = soFar + Number(isNext);
    strangers[node] =
      (strangers[parent] ?? 0) + Number(!isNext && languages.has(isNative(tree.function[node])));
    if (!isNext || matched[node] < path.length || widthOf(node) === 0) return;
    if (
      best === NO_STACK ||
      (strangers[best] - strangers[node] || widthOf(node) - widthOf(best)) > 0
    )
      best = node;
  });
  const found: number[] = [];
  for (let node = best; node !== NO_STACK; node = tree.parent[node])
    found.push(tree.function[node]);
  return best === NO_STACK ? undefined : found.reverse();
}

/** The box that an address means in this view, or else the root. */
export function boxAtAddress(boxes: BoxTree, address: string, view: FrameView): Box {
  const { graph, root, inverted } = boxes;
  const isShown = (key: string): boolean =>
    view === 'all' || key.startsWith('group:') || key.startsWith('native:') === (view === 'native');
  const wanted = keysIn(address)
    .filter(isShown)
    .map((key) => functionOfKey(graph, key));
  if ((wanted.at(-1) ?? NO_FUNCTION) === NO_FUNCTION) return root;
  const path = wanted.filter((index) => index !== NO_FUNCTION);
  return (
    follow(boxes, path) ?? follow(boxes, (!inverted && nearestPath(graph, path)) || []) ?? root
  );
}

/** Some siblings, by how many they are and the name of the first. */
export function spreadOf(boxes: BoxTree, parent: Box, { rank, count }: Span): string {
  return `${count}:${keyOf((boxes.childrenOf(parent).at(rank) as Box).frame)}`;
}

export function spanOfSpread(boxes: BoxTree, parent: Box, spread: string): Span | undefined {
  const [, count, key] = /^([1-9]\d*):(.*)$/.exec(spread) ?? [];
  if (key === undefined) return undefined;
  const first = functionOfKey(boxes.graph, key);
  const children = boxes.childrenOf(parent);
  const rank = children.rankOf((each) => each === first);
  return rank < 0 ? undefined : { rank, count: Math.min(Number(count), children.length - rank) };
}

/** The root, `box`, and the forks between them: zooming to any other ancestor shows nothing new. */
export function stopsOnPathTo(box: Box): Box[] {
  return pathTo(box).filter(
    (stop, index, path) => index === 0 || stop === box || path[index + 1].width < stop.width,
  );
}
