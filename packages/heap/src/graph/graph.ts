import type { FunctionDefinition } from '../stream/survey';

/** The node that holds the collector's roots. */
export const ROOT = 0;

/** An edge's label is its `Operation`, and above these bits its operand. */
export const OPERATION_BITS = 4;
export const operationOf = (label: number): number => label & ((1 << OPERATION_BITS) - 1);
export const operandOf = (label: number): number => label >>> OPERATION_BITS;

/** Which nodes each node refers to: `target`, from `firstEdge[node]` up to `firstEdge[node + 1]`. */
export interface Edges {
  readonly firstEdge: Int32Array;
  readonly target: Int32Array;
}

/** A local variable, or with no name the place where a thread stands. */
export interface Variable {
  readonly name: string;
  readonly function?: FunctionDefinition;
  readonly line: number;
}

/** The objects of a heap and their strong references, in columns. It may have nodes that the root does not reach. */
export interface HeapGraph extends Edges {
  readonly kind: Uint8Array;
  /** In bytes. A tuple's are outside the Lua heap. */
  readonly size: Uint32Array;
  /**
   * A table's or a channel's number of entries, a cdata's C type, and where a thread stands. For a prototype or a Lua function, an
   * index into `functions`, of which 0 is none.
   */
  readonly detail: Uint32Array;
  /** An index into `shapes`. */
  readonly shape: Uint16Array;
  /**
   * The operand of a `Value` is an index into `names`; a value under any other key is an `Element`. That of an
   * `Upvalue` is its position, and those of a `Local` and a `Root` are their numbers.
   */
  readonly label: Int32Array;

  readonly names: readonly string[];
  /** The sets of field names that tables have. The first is empty. */
  readonly shapes: readonly (readonly string[])[];
  readonly functions: readonly (FunctionDefinition | undefined)[];
  readonly variables: ReadonlyMap<number, Variable>;
  readonly cTypes: ReadonlyMap<number, string>;
}
