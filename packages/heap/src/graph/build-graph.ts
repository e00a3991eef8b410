import type { IdIndex } from '../stream/id-index';
import {
  Definition,
  Kind,
  Operation,
  RecordDecoder,
  type RecordSink,
  Root,
} from '../stream/records';
import type { Successors } from '../stream/successors';
import type { FunctionDefinition, Survey } from '../stream/survey';
import { type HeapGraph, OPERATION_BITS, operationOf, ROOT } from './graph';
import { Shapes } from './shapes';
import { type Amount, amountOf, type Settled, settleVmReferences } from './vm-references';

const NONE = -1;
const OPERAND_LIMIT = 2 ** (31 - OPERATION_BITS);
/** A table is a map if it has this many keys that are no names, and this many for each one that is. */
const LEAST_MAP_KEYS = 256;
const MAP_KEYS_PER_NAME = 8;
/** Of a first reading, this many edges are kept, and then a sample. Its step is odd, as keys and values alternate. */
const FIRST_EDGES = 128;
const EDGE_STEP = 15;

/** For each table that was read again, the target and the label of each edge that it had at first. */
export type FirstReadings = ReadonlyMap<number, readonly number[]>;

/**
 * Is given all the records twice: first to count each node's edges, and then to store them. An object that was read
 * again has a second `Object` record, which replaces all that came before.
 */
class GraphBuilder implements RecordSink {
  readonly kind: Uint8Array;
  readonly size: Uint32Array;
  readonly detail: Uint32Array;
  readonly shape: Uint16Array;
  readonly firstEdge: Int32Array;
  target = new Int32Array();
  label = new Int32Array();
  /** All that had been recorded when the walk began to read again what had changed. */
  beforeReview?: Amount;
  readonly firstReadings = new Map<number, number[]>();
  readonly cutLists = new Set<number>();
  readonly freedFrom = new Set<number>();

  /** How many edges each node has been given in this pass. */
  private readonly edgeCount: Int32Array;
  /** How far each node is from its second reading in the second pass: 2 before its first, and 1 during that. */
  private readonly untilReread: Uint8Array;
  private isStoring = false;
  private node = NONE;
  private isFirstPiece = false;
  /** The name of the key whose value comes next. */
  private name = NONE;
  /** Where the last reference was stored. */
  private lastEdge = NONE;
  private upvalues = 0;
  private finalizers = NONE;
  private finalized = NONE;

  /**
   * `nameOf` has one more than the number of the name that each string is, and otherwise 0. `wasFreed` is asked about
   * an id that has no record.
   */
  constructor(
    private readonly ids: IdIndex,
    private readonly lateStrings: IdIndex,
    private readonly nameOf: Int32Array,
    readonly shapes: Shapes,
    private readonly hasFinalizerKeys: boolean,
    private readonly wasFreed: (id: number) => boolean,
  ) {
    const count = ids.size + lateStrings.size + 1;
    this.kind = new Uint8Array(count);
    this.size = new Uint32Array(count);
    this.detail = new Uint32Array(count);
    this.shape = new Uint16Array(count);
    this.firstEdge = new Int32Array(count + 1);
    this.edgeCount = new Int32Array(count);
    this.untilReread = new Uint8Array(count);
  }

  object(id: number, kind: number, size: number, detail: number, isMore: boolean): void {
    this.endPiece();
    const node = (this.node = this.ids.find(id));
    this.isFirstPiece = !isMore;
    this.name = NONE;
    this.upvalues = 0;
    if (!isMore) this.edgeCount[node] = this.shape[node] = 0;
    if (this.isStoring) {
      if (!isMore && this.untilReread[node] > 0) this.untilReread[node]--;
      return;
    }
    if (this.cutLists.size > 0) this.cutLists.delete(node);
    if (!isMore && this.freedFrom.size > 0) this.freedFrom.delete(node);
    if (!isMore && kind === Kind.Table && this.kind[node] === kind) {
      this.untilReread[node] = 2;
      this.firstReadings.set(node, []);
    }
    this.kind[node] = kind;
    this.size[node] = isMore ? this.size[node] : size;
    this.detail[node] = isMore ? this.detail[node] + detail : detail;
  }

  string(id: number, size: number): void {
    const late = this.lateStrings.find(id);
    const node = late === NONE ? this.ids.find(id) : this.ids.size + late;
    if (!this.isStoring) this.setLeaf(node, Kind.String, size);
    else if (this.lastEdge !== NONE) this.target[this.lastEdge] = node;
  }

  definition(kind: number, text: Uint8Array, [first]: number[], successors: Successors): void {
    const fact = kind === Definition.Fact && !this.isStoring && String.fromCharCode(...text);
    if (fact === 'entriesGone') this.beforeReview ??= amountOf(this, () => true);
    if (fact === 'cutList' && first < 2 ** 31)
      this.cutLists.add(this.ids.find(successors.of(first)));
  }

  reference(operation: number, id: number, operand: number): void {
    const { node, name } = this;
    const target = this.ids.find(id);
    this.name = this.lastEdge = NONE;
    if (operation === Operation.Upvalue) operand = this.upvalues++;
    if (operation === Operation.Tuple) {
      if (!this.isStoring) this.setLeaf(target, Kind.Tuple, operand);
      operand = 0;
    }
    if (operation === Operation.Root && operand === Root.Finalizers && this.hasFinalizerKeys)
      this.finalizers = target;
    if (node === this.finalizers && node !== NONE) this.addFinalizer(operation, target);
    else if (target === NONE) {
      // The agent leaves out its own code, and what only its functions hold is not the program's.
      if (operation === Operation.Code && this.kind[node] === Kind.Function) this.node = NONE;
      else if (!this.isStoring && node !== NONE && this.wasFreed(id)) this.freedFrom.add(node);
    } else if (operation === Operation.Root) this.addEdge(ROOT, target, operation, operand);
    else if (node === NONE) return;
    else if (operation === Operation.Key && this.nameOf[target] !== 0) {
      this.name = this.nameOf[target] - 1;
      if (this.isStoring) this.shapes.addField(this.name);
    } else if (operation !== Operation.Value) this.addEdge(node, target, operation, operand);
    else if (name === NONE) this.addEdge(node, target, Operation.Element, 0);
    else this.addEdge(node, target, operation, name);
  }

  addEdge(node: number, target: number, operation: number, operand: number): void {
    const index = this.edgeCount[node]++;
    if (!this.isStoring) return;
    const edge = this.firstEdge[node] + index;
    const label = operation | ((operand < OPERAND_LIMIT ? operand : 0) << OPERATION_BITS);
    if (this.untilReread[node] === 1 && (index < FIRST_EDGES || index % EDGE_STEP === 0))
      this.firstReadings.get(node)?.push(target, label);
    if (edge >= this.firstEdge[node + 1]) return;
    this.target[(this.lastEdge = edge)] = target;
    this.label[edge] = label;
  }

  endPiece(): void {
    const shape = this.shapes.take();
    if (shape !== 0 && this.isFirstPiece && this.node !== NONE) this.shape[this.node] = shape;
    this.node = NONE;
  }

  startStoring(): void {
    const { firstEdge, edgeCount } = this;
    for (let node = 0; node < edgeCount.length; node++)
      firstEdge[node + 1] = firstEdge[node] + edgeCount[node];
    this.target = new Int32Array(firstEdge[edgeCount.length]);
    this.label = new Int32Array(this.target.length);
    edgeCount.fill(0);
    this.isStoring = true;
  }

  /** An entry whose object the walk has not met belongs to garbage. Any other is two edges. */
  private addFinalizer(operation: number, target: number): void {
    if (operation === Operation.Value && this.finalized !== NONE && target !== NONE) {
      this.addEdge(this.node, this.finalized, Operation.Key, 0);
      this.addEdge(this.node, target, Operation.Element, 0);
    }
    this.finalized = operation === Operation.Key ? target : NONE;
  }

  private setLeaf(node: number, kind: number, size: number): void {
    this.kind[node] = kind;
    this.size[node] = size;
  }
}

/** A key of a map that happens to equal a name in the code is still one of its elements. */
function unnameMap({ firstEdge, target, label, kind, shape }: HeapGraph, node: number): void {
  let [keys, names] = [0, 0];
  for (let edge = firstEdge[node]; edge < firstEdge[node + 1]; edge++) {
    const operation = operationOf(label[edge]);
    if (operation === Operation.Value) names++;
    else if (operation === Operation.Key && kind[target[edge]] === Kind.String) keys++;
  }
  if (keys < Math.max(LEAST_MAP_KEYS, MAP_KEYS_PER_NAME * names)) return;
  shape[node] = 0;
  for (let edge = firstEdge[node]; edge < firstEdge[node + 1]; edge++)
    if (operationOf(label[edge]) === Operation.Value) label[edge] = Operation.Element;
}

export interface BuiltGraph extends Settled {
  readonly beforeReview?: Amount;
  readonly firstReadings: FirstReadings;
  /** The nodes at which the walk lost the rest of a linked list, and which it did not read again. */
  readonly cutLists: ReadonlySet<number>;
  /** Those that held an object which was freed before the walk came to it, and were not read again either. */
  readonly freedFrom: ReadonlySet<number>;
}

/** `pieces` are the records that `survey` has seen. */
export function buildGraph(survey: Survey, pieces: readonly Uint8Array[]): BuiltGraph {
  const { ids, lateStrings, cTypes, dialect } = survey;
  const hasFinalizerKeys = dialect.version > 1;
  const hasFreed = Number(survey.facts.get('freedUnread')) > 0;
  const find = (id: number): number => (id < 2 ** 31 ? ids.find(id) : NONE);
  ids.rank();
  lateStrings.rank();
  const names = survey.names.values;
  const nameOf = new Int32Array(ids.size + 1);
  const namedNodes = [...survey.nameOfId].filter(([id]) => find(id) !== NONE);
  for (const [id, name] of namedNodes) nameOf[find(id)] = name + 1;

  const builder = new GraphBuilder(
    ids,
    lateStrings,
    nameOf,
    new Shapes(names, survey.ownNames),
    hasFinalizerKeys,
    (id) => hasFreed && !survey.leftOut.has(id),
  );
  function replay(): void {
    const decoder = new RecordDecoder(builder, dialect);
    for (const piece of pieces) decoder.decode(piece);
    builder.endPiece();
    // A name is a key of many tables, and belongs to none of them but to the code.
    for (const [id] of namedNodes)
      if (builder.kind[find(id)] === Kind.String)
        builder.addEdge(ROOT, find(id), Operation.Root, Root.Names);
  }
  replay();
  builder.startStoring();
  replay();

  const { kind, size, detail, shape, firstEdge, target, label } = builder;
  const functions: (FunctionDefinition | undefined)[] = [undefined];
  const variables = new Map(
    Array.from(survey.variables, ([number, { name, prototype, line }]) => [
      number,
      { name, line, function: survey.functions.get(prototype) },
    ]),
  );
  const shapes = builder.shapes.all;
  const graph = {
    kind,
    size,
    detail,
    shape,
    firstEdge,
    target,
    label,
    names,
    shapes,
    functions,
    variables,
    cTypes,
  };
  for (const [id, definition] of survey.functions)
    if (kind[find(id)] === Kind.Prototype) detail[find(id)] = functions.push(definition) - 1;
  for (let node = 1; node < kind.length; node++) {
    const [first, end] = [firstEdge[node], firstEdge[node + 1]];
    if (kind[node] === Kind.Function)
      detail[node] = first < end && label[first] === Operation.Code ? detail[target[first]] : 0;
    else if (kind[node] === Kind.Table && end - first >= LEAST_MAP_KEYS) unnameMap(graph, node);
  }
  const { beforeReview, firstReadings, cutLists, freedFrom } = builder;
  const settled = settleVmReferences(graph, hasFinalizerKeys);
  return { ...settled, beforeReview, firstReadings, cutLists, freedFrom };
}
