import { formatCount, formatPlural } from '@ljprof/base';
import type { HeapGraph } from '../graph/graph';
import { Kind } from '../stream/records';
import type { BestPaths } from './best-paths';
import type { PathTree } from './path-tree';
import { isPrincipal } from './sharing';
import { shapeText } from './wording';

export const KIND_NAMES: Readonly<Record<number, string>> = {
  [Kind.String]: 'string',
  [Kind.Upvalue]: 'upvalue',
  [Kind.Thread]: 'thread',
  [Kind.Prototype]: 'prototype',
  [Kind.Function]: 'function',
  [Kind.CData]: 'cdata',
  [Kind.Table]: 'table',
  [Kind.Userdata]: 'userdata',
  [Kind.Tuple]: 'tuple',
};
const MOST_FIELDS_SHOWN = 8;
const KINDS = 16;
/** Values that each hold more objects, as shards or the nodes of a list do, say little by their own count. */
const NESTED_EACH = 64;

/** What is on each path: how much, and what its objects are like. */
export class Contents {
  readonly bytes: Float64Array;
  readonly objects: Float64Array;
  readonly tupleBytes: Float64Array;
  /** The objects themselves, without the upvalues and the code that go with them. */
  readonly count: Float64Array;
  /** Of its tables. */
  readonly entries: Float64Array;
  /** A node of the commonest type and shape, by Boyer and Moore's vote; and its lead in that vote. */
  private readonly typical: Int32Array;
  private readonly lead: Int32Array;
  /** `count`, for each type. */
  private readonly countByKind: Int32Array;
  private readonly elements = new Map<string, number>();

  constructor(
    private readonly graph: HeapGraph,
    private readonly tree: PathTree,
    { order, path }: BestPaths,
  ) {
    const column = (): Float64Array => new Float64Array(tree.size);
    [this.bytes, this.objects, this.tupleBytes] = [column(), column(), column()];
    [this.count, this.entries] = [column(), column()];
    [this.typical, this.lead] = [new Int32Array(tree.size), new Int32Array(tree.size)];
    this.countByKind = new Int32Array(KINDS * tree.size);
    for (let index = 1; index < order.length; index++) this.add(order[index], path[order[index]]);
    for (let each = 1; each < tree.size; each++) {
      const { kind, text } = tree.lastStep(each);
      if (kind === 'element' && this.count[each] > 0)
        this.elements.set(tree.parent[each] + text, each);
    }
  }

  /** The path of a container's values. */
  elementsOf(path: number): number | undefined {
    return this.elements.get(`${path}[*]`);
  }

  kindOn(path: number): number {
    return this.graph.kind[this.typical[path]];
  }

  /** Such as `400,000 entries, each like {roles, user}`, `200,000 strings`, or `400 tables like {body}`. */
  describe(path: number): string {
    const [count, entries] = [this.count[path], this.entries[path]];
    const [values, keys] = ['[*]', '[keys]'].map((step) => this.elements.get(path + step));
    const held = Math.max(this.count[values ?? -1] ?? 0, this.count[keys ?? -1] ?? 0);
    const isRecord = this.fieldsOn(path) !== '' && 2 * held < entries;
    if (count === 0 || this.tree.lastStep(path).kind === 'code') return '';
    // Only a channel is a userdata with elements.
    const isContainer = this.kindOn(path) === Kind.Table || this.kindOn(path) === Kind.Userdata;
    if (!isContainer || isRecord || entries === 0) return this.several(path);

    const container = this.kindOn(path) === Kind.Table ? 'table' : 'channel';
    const tables = count > 1 ? `${formatPlural(count, container)} with ` : '';
    const amount = `${tables}${formatCount(entries)} ${entries === 1 ? 'entry' : 'entries'}`;
    const oddKeys =
      keys !== undefined && this.kindOn(keys) !== Kind.String
        ? `, whose keys are ${this.plural(keys)}`
        : '';
    if (values === undefined || 2 * this.count[values] < entries) return amount + oddKeys;
    if (this.fieldsOn(values)) return `${amount}, each like ${this.fieldsOn(values)}${oddKeys}`;
    const nested = this.elementsOf(values);
    const isNest = nested !== undefined && this.count[nested] > NESTED_EACH * this.count[values];
    const below = isNest ? `, which hold ${this.several(nested)}` : '';
    return tables + this.several(values) + oddKeys + below;
  }

  private several(path: number): string {
    const count = this.countByKind[KINDS * path + this.kindOn(path)];
    const others = this.count[path] - count;
    const rest = others > 0 ? ` and ${formatPlural(others, 'other object')}` : '';
    const fields = this.fieldsOn(path);
    const noun = count === 1 ? this.noun(path) : this.plural(path);
    return `${formatCount(count)} ${noun}${fields && ` like ${fields}`}${rest}`;
  }

  private noun(path: number): string {
    const cType =
      this.kindOn(path) === Kind.CData &&
      this.graph.cTypes.get(this.graph.detail[this.typical[path]]);
    return cType ? `cdata<${cType}>` : KIND_NAMES[this.kindOn(path)];
  }

  private plural(path: number): string {
    const isUncountable = this.kindOn(path) === Kind.CData || this.kindOn(path) === Kind.Userdata;
    return this.noun(path) + (isUncountable ? '' : 's');
  }

  fieldsOn(path: number): string {
    return shapeText(this.graph, this.graph.shape[this.typical[path]], MOST_FIELDS_SHOWN);
  }

  private add(node: number, path: number): void {
    const { kind, size, shape, detail } = this.graph;
    if (kind[node] === Kind.Tuple) {
      this.tupleBytes[path] += size[node];
      return;
    }
    this.bytes[path] += size[node];
    this.objects[path]++;
    if (!isPrincipal(kind[node])) return;
    this.count[path]++;
    this.countByKind[KINDS * path + kind[node]]++;
    if (kind[node] === Kind.Table || kind[node] === Kind.Userdata)
      this.entries[path] += detail[node];
    if (this.lead[path] === 0) this.typical[path] = node;
    const typical = this.typical[path];
    this.lead[path] += kind[typical] === kind[node] && shape[typical] === shape[node] ? 1 : -1;
  }
}
