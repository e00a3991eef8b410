// Two tables of the VM refer to objects on behalf of others, and their references are taken out where they mislead.

import { withRoom } from '@ljprof/base';
import { Kind, Operation, Root } from '../stream/records';
import { type HeapGraph, operandOf, operationOf, ROOT } from './graph';

const CUT = -1;
const HELD = 1;
/** A finalizer of garbage may keep another such object for one more cycle. A longer chain counts as held. */
const MOST_CYCLES = 32;
const NODE_BYTES = 24;

export interface Amount {
  readonly bytes: number;
  readonly objects: number;
}

/** Of the Lua objects that `counts` chooses. */
export function amountOf(
  { kind, size }: Pick<HeapGraph, 'kind' | 'size'>,
  counts: (node: number) => boolean,
): Amount {
  let [bytes, objects] = [0, 0];
  for (let node = 1; node < kind.length; node++) {
    if (kind[node] === Kind.Root || kind[node] === Kind.Tuple || !counts(node)) continue;
    bytes += size[node];
    objects++;
  }
  return { bytes, objects };
}

class Marker {
  readonly marks: Uint8Array;
  private stack = new Int32Array(1024);

  /** It does not look into the node `closed`. */
  constructor(
    private readonly graph: HeapGraph,
    private readonly closed: number,
  ) {
    this.marks = new Uint8Array(graph.kind.length);
  }

  /** Gives `mark` to all that `start` reaches, but for what is held. */
  spread(start: number, mark: number): void {
    const { marks, closed } = this;
    const { firstEdge, target } = this.graph;
    let top = 0;
    const visit = (node: number): void => {
      if (node === CUT || marks[node] === HELD || marks[node] === mark) return;
      marks[node] = mark;
      if (top === this.stack.length) this.stack = withRoom(this.stack, top + 1);
      if (node !== closed) this.stack[top++] = node;
    };
    for (visit(start); top > 0;) {
      const node = this.stack[--top];
      for (let edge = firstEdge[node]; edge < firstEdge[node + 1]; edge++) visit(target[edge]);
    }
  }
}

function edgesOf({ firstEdge }: HeapGraph, node: number): number[] {
  const length = node === CUT ? 0 : firstEdge[node + 1] - firstEdge[node];
  return Array.from({ length }, (_, index) => firstEdge[node] + index);
}

function tableAtRoot(graph: HeapGraph, root: number): number {
  const edge = edgesOf(graph, ROOT).find((each) => operandOf(graph.label[each]) === root);
  return edge !== undefined && graph.kind[graph.target[edge]] === Kind.Table
    ? graph.target[edge]
    : CUT;
}

/** The registry refers to each message that waits in a channel. Cuts those edges, and gives what they led to. */
function cutMessages(graph: HeapGraph): [edge: number, message: number][] {
  const { kind, firstEdge, target, label } = graph;
  const isMessage = new Uint8Array(kind.length);
  for (let node = 1; node < kind.length; node++) {
    if (kind[node] !== Kind.Userdata) continue;
    for (let edge = firstEdge[node]; edge < firstEdge[node + 1]; edge++)
      if (label[edge] === Operation.Element) isMessage[target[edge]] = 1;
  }
  const registry = tableAtRoot(graph, Root.Registry);
  return edgesOf(graph, registry)
    .filter((edge) => label[edge] === Operation.Element && isMessage[target[edge]])
    .map((edge) => {
      const message = target[edge];
      target[edge] = CUT;
      if (graph.detail[registry] > 0) graph.detail[registry]--;
      return [edge, message];
    });
}

/**
 * Cuts the finalizers of the objects that nothing reaches, since the collector will run and free them. One that leads
 * to its own object stays. Each finalizer's edge follows the weak one to its object, which is cut too.
 */
function cutFinalizers(graph: HeapGraph, table: number, marker: Marker): void {
  const { target, label, size, detail } = graph;
  const keys = edgesOf(graph, table).filter((edge) => operationOf(label[edge]) === Operation.Key);
  let entries = keys.filter((edge) => edge + 1 < graph.firstEdge[table + 1]);
  for (let mark = HELD + 1, count = -1; count !== entries.length && mark < MOST_CYCLES; mark++) {
    count = entries.length;
    for (const edge of entries) marker.spread(target[edge + 1], mark);
    entries = entries.filter((edge) => {
      const found = marker.marks[target[edge]];
      if (found !== HELD && found !== mark) target[edge + 1] = CUT;
      return target[edge + 1] !== CUT;
    });
  }
  for (const edge of keys) target[edge] = CUT;
  // The rest of the table is room for garbage, and swings with it.
  size[table] = Math.min(size[table], NODE_BYTES * entries.length);
  detail[table] = entries.length;
}

function withoutCutEdges(graph: HeapGraph): HeapGraph {
  const { firstEdge, target, label } = graph;
  let length = 0;
  for (let node = 0, edge = 0; node < firstEdge.length - 1; node++) {
    for (; edge < firstEdge[node + 1]; edge++) {
      if (target[edge] === CUT) continue;
      target[length] = target[edge];
      label[length++] = label[edge];
    }
    firstEdge[node + 1] = length;
  }
  return { ...graph, target: target.subarray(0, length), label: label.subarray(0, length) };
}

export interface Settled {
  readonly graph: HeapGraph;
  /** What the root reached before, and so with the finalizers of garbage. */
  readonly found: Amount;
  /** What the table of finalizers has beyond the entries that stay. */
  readonly spareBytes: number;
}

/** Changes `graph`. Without `hasKeys`, the stream does not say whose each finalizer is. */
export function settleVmReferences(graph: HeapGraph, hasKeys: boolean): Settled {
  const finalizers = hasKeys ? tableAtRoot(graph, Root.Finalizers) : CUT;
  const marker = new Marker(graph, finalizers);
  const messages = cutMessages(graph);
  marker.spread(ROOT, HELD);
  // The channel of such a message is garbage, or is held by nothing but its own messages.
  for (const [edge, message] of messages)
    if (marker.marks[message] !== HELD) marker.spread((graph.target[edge] = message), HELD);

  const before = graph.size[finalizers] ?? 0;
  if (finalizers !== CUT) cutFinalizers(graph, finalizers, marker);
  const spareBytes = before - (graph.size[finalizers] ?? 0);
  const { bytes, objects } = amountOf(graph, (node) => marker.marks[node] !== 0);
  const found = { bytes: bytes + spareBytes, objects };
  return { graph: withoutCutEdges(graph), found, spareBytes };
}
