// V8's .heapsnapshot, which the Memory panel of Chrome's DevTools opens. It gets the whole graph, and works out the
// dominators for itself.

import { LjprofError, Numbering } from '@ljprof/base';
import {
  functionLabel,
  type HeapGraph,
  Kind,
  KIND_NAMES,
  operandOf,
  Operation,
  operationOf,
  placeText,
  ROOT,
  ROOT_NAMES,
  shapeText,
} from '@ljprof/heap';
import type { Profile } from '@ljprof/profile';
import type { Writer } from '../writer';

const NODE_FIELDS = ['type', 'name', 'id', 'self_size', 'edge_count', 'detachedness'];
const NODE_TYPES = [
  'hidden',
  'array',
  'string',
  'object',
  'code',
  'closure',
  'regexp',
  'number',
  'native',
  'synthetic',
  'concatenated string',
  'sliced string',
];
const EDGE_TYPES = ['context', 'element', 'property', 'internal', 'hidden', 'shortcut', 'weak'];
const [CONTEXT, ELEMENT, PROPERTY, INTERNAL] = EDGE_TYPES.keys();

/** DevTools moves the size of a `hidden` or an `array` node to its owner, so those are not used. */
const TYPE_OF_KIND: Readonly<Record<number, string>> = {
  [Kind.Root]: 'synthetic',
  [Kind.String]: 'string',
  [Kind.Prototype]: 'code',
  [Kind.Function]: 'closure',
  [Kind.Tuple]: 'native',
};
const INTERNAL_NAMES: Readonly<Record<number, string>> = {
  [Operation.Key]: 'key',
  [Operation.Metatable]: 'metatable',
  [Operation.Environment]: 'environment',
  [Operation.Code]: 'code',
  [Operation.Content]: 'value',
  [Operation.Tuple]: 'tuple',
};
const MOST_FIELDS_IN_NAME = 6;

function graphOf({ kind, heapGraph, filters }: Profile): HeapGraph {
  const problem =
    kind !== 'heap'
      ? 'only a heap snapshot can be a .heapsnapshot; `ljprof record --heap` takes one'
      : filters?.length
        ? 'a .heapsnapshot has every object, so it takes no filter'
        : !heapGraph &&
          'a .heapsnapshot is made of one snapshot, which the library reads with `heapGraph`';
  if (problem) throw new LjprofError('bad-option', problem);
  return heapGraph as HeapGraph;
}

/** The nodes that the root reaches, with the root first; and each node's place among them. */
function reachedNodes({ firstEdge, target, kind }: HeapGraph): [Int32Array, Int32Array] {
  const nodes = new Int32Array(kind.length);
  const place = new Int32Array(kind.length).fill(-1, 1);
  let count = 1;
  for (let index = 0; index < count; index++)
    for (let edge = firstEdge[nodes[index]]; edge < firstEdge[nodes[index] + 1]; edge++)
      if (place[target[edge]] < 0) nodes[(place[target[edge]] = count++)] = target[edge];
  return [nodes.subarray(0, count), place];
}

/** DevTools groups objects by this name. */
function nodeName(graph: HeapGraph, node: number): string {
  const [kind, detail] = [graph.kind[node], graph.detail[node]];
  const definition = graph.functions[detail];
  if (graph.shape[node] !== 0) return shapeText(graph, graph.shape[node], MOST_FIELDS_IN_NAME);
  if ((kind === Kind.Function || kind === Kind.Prototype) && definition)
    return functionLabel(definition);
  if (kind === Kind.CData) return `cdata<${graph.cTypes.get(detail) ?? '?'}>`;
  if (kind === Kind.Thread) return `threads ${placeText(graph, detail)}`;
  return KIND_NAMES[kind] ?? '';
}

function edgeName(graph: HeapGraph, node: number, label: number): [type: number, name: string] {
  const [operation, operand] = [operationOf(label), operandOf(label)];
  if (operation === Operation.Value) return [PROPERTY, graph.names[operand]];
  if (operation === Operation.Root) return [PROPERTY, ROOT_NAMES[operand] ?? '_G'];
  if (operation === Operation.Local)
    return [CONTEXT, graph.variables.get(operand)?.name || '(temporary)'];
  if (operation !== Operation.Upvalue) return [INTERNAL, INTERNAL_NAMES[operation]];
  const definition =
    graph.kind[node] === Kind.Function ? graph.functions[graph.detail[node]] : undefined;
  return [CONTEXT, definition?.upvalues[operand] || `(upvalue ${operand + 1})`];
}

export const writeHeapSnapshot: Writer = function* (profile) {
  const graph = graphOf(profile);
  const { firstEdge, target, label, kind, size } = graph;
  const [nodes, place] = reachedNodes(graph);
  const strings = new Numbering<string>();
  const edgeCount = (node: number): number => firstEdge[node + 1] - firstEdge[node];
  const meta = {
    node_fields: NODE_FIELDS,
    node_types: [NODE_TYPES, 'string', 'number', 'number', 'number', 'number'],
    edge_fields: ['type', 'name_or_index', 'to_node'],
    edge_types: [EDGE_TYPES, 'string_or_number', 'node'],
    trace_function_info_fields: [],
    trace_node_fields: [],
    sample_fields: [],
    location_fields: ['object_index', 'script_id', 'line', 'column'],
  };
  const counts = {
    node_count: nodes.length,
    edge_count: nodes.reduce((sum, node) => sum + edgeCount(node), 0),
  };
  yield `{"snapshot":${JSON.stringify({ meta, ...counts, trace_function_count: 0 })},\n"nodes":[`;
  for (let index = 0; index < nodes.length; index++) {
    const node = nodes[index];
    const type = NODE_TYPES.indexOf(TYPE_OF_KIND[kind[node]] ?? 'object');
    // A tuple is outside the Lua heap, and counts in no retained size.
    const bytes = kind[node] === Kind.Tuple ? 0 : size[node];
    yield `${node === ROOT ? '' : ','}${type},${strings.of(nodeName(graph, node))},${2 * index + 1},${bytes},${edgeCount(node)},0\n`;
  }
  yield '],\n"edges":[';
  let separator = '';
  for (const node of nodes) {
    for (let edge = firstEdge[node]; edge < firstEdge[node + 1]; edge++) {
      // The key of an element is not in the snapshot, so it gets a mere count.
      const named =
        label[edge] === Operation.Element ? undefined : edgeName(graph, node, label[edge]);
      const start = named
        ? `${named[0]},${strings.of(named[1])}`
        : `${ELEMENT},${edge - firstEdge[node] + 1}`;
      yield `${separator}${start},${NODE_FIELDS.length * place[target[edge]]}\n`;
      separator = ',';
    }
  }
  yield `],\n"trace_function_infos":[],"trace_tree":[],"samples":[],"locations":[],\n`;
  yield `"strings":${JSON.stringify(strings.values)}}\n`;
};
