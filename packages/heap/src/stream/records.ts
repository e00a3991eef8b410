// The records of a snapshot's stream, which docs/recording-format.md describes.

import { PairIndex } from '@ljprof/base';
import { MOST_SUCCESSORS, Successors } from './successors';

/** What a record is. Those from `Key` to `Tuple` are references that the current object holds. */
export const Operation = {
  String: 0,
  Object: 1,
  More: 2,
  Key: 3,
  Element: 4,
  Value: 5,
  Metatable: 6,
  Environment: 7,
  Code: 8,
  Upvalue: 9,
  Content: 10,
  Local: 11,
  Root: 12,
  Tuple: 13,
  Definition: 14,
  /** With an id, that id passes to a new object. */
  End: 15,
} as const;

export const Definition = {
  Fact: 0,
  Name: 1,
  Chunk: 2,
  Function: 3,
  Variable: 4,
  CType: 5,
} as const;

/** LuaJIT's own numbers, and two for what is no Lua object. */
export const Kind = {
  Root: 0,
  String: 4,
  Upvalue: 5,
  Thread: 6,
  Prototype: 7,
  Function: 8,
  CData: 10,
  Table: 11,
  Userdata: 12,
  Tuple: 13,
} as const;

export const Root = {
  Globals: 0,
  Registry: 1,
  MainThread: 2,
  Finalizers: 3,
  Ffi: 4,
  BasicMetatable: 5,
  /** The reader adds this one. */
  Names: 6,
} as const;

/** Where a thread stands, if not in a Lua function. Higher numbers are variables. */
export const ThreadPlace = { Ended: 0, OutsideLua: 1 } as const;

export interface RecordSink {
  /** An object, or with `isMore` the continuation of one. The references that follow are its own. */
  object(id: number, kind: number, size: number, detail: number, isMore: boolean): void;
  reference(operation: number, id: number, operand: number): void;
  /** The target of the last reference is a string. */
  string(id: number, size: number): void;
  /** Those of its `numbers` that are ids must be looked up in `successors`. */
  definition(kind: number, text: Uint8Array, numbers: number[], successors: Successors): void;
}

/** A record's first number has its operation in its low bits, and an object's size has its kind there. */
const LOW_BITS = 4;
const LOW_MASK = 15;
const NUMBER_LIMIT = 2 ** 32;
const MOST_NUMBER_BITS = 50;
const MOST_TEXT_BYTES = 4096;
/** A bit for each kind that has records of its own. */
const OBJECT_KINDS = Object.values(Kind)
  .filter((kind) => kind > Kind.String && kind < Kind.Tuple)
  .reduce<number>((bits, kind) => bits | (1 << kind), 0);

/** Past the ids of the agent and of their successors. */
const FIRST_TUPLE_ID = 2 ** 31 - 2 ** 26;

/** What all the passes over one stream share. */
export class Dialect {
  version = 1;
  private readonly tuples = new PairIndex();

  /** Since version 2, a tuple is known by its id and its fold together. */
  tupleId(id: number, fold: number): number {
    return FIRST_TUPLE_ID + (this.tuples.intern(id, fold) % 2 ** 26);
  }
}

/** Decodes the records that follow the header. An id is a step from the last one of the same operation. */
export class RecordDecoder {
  hasEnded = false;
  /** What is wrong with the record at which it stopped. */
  fault?: string;
  private readonly successors = new Successors();
  private readonly lastIds = new Int32Array(LOW_MASK + 1);
  private lastTarget = -1;
  private bytes: Uint8Array = new Uint8Array();
  private at = 0;

  constructor(
    private readonly sink: RecordSink,
    private readonly dialect: Dialect,
  ) {}

  /** Decodes the whole records at the start of `bytes`, and gives how many bytes they take. */
  decode(bytes: Uint8Array): number {
    this.bytes = bytes;
    let end = (this.at = 0);
    while (end < bytes.length && !this.hasEnded && this.record()) end = this.at;
    return end;
  }

  /**
   * A ULEB128 number without its first `skipped` bits, which keeps nearly all within 32 bits. Past the end of the bytes
   * it reads zeros, and `at` tells. One that is too long is infinite.
   */
  private number(skipped = 0): number {
    const { bytes } = this;
    let { at } = this;
    let byte = at < bytes.length ? bytes[at] : 0;
    let value = (byte & 0x7f) >> skipped;
    let shift = 7 - skipped;
    for (at++; byte >= 0x80; at++, shift += 7) {
      if (shift >= MOST_NUMBER_BITS) return Infinity;
      byte = at < bytes.length ? bytes[at] : 0;
      value += shift <= 24 ? (byte & 0x7f) << shift : (byte & 0x7f) * 2 ** shift;
    }
    this.at = at;
    return value;
  }

  private fail(fault: string): false {
    this.fault = fault;
    return false;
  }

  private record(): boolean {
    const operation = this.bytes[this.at] & LOW_MASK;
    const payload = this.number(LOW_BITS);
    if (payload === Infinity) return this.fail('a number is too long');
    if (operation === Operation.Definition) return this.definition(payload);
    const isObject = operation === Operation.Object || operation === Operation.More;
    const hasOperand = operation >= Operation.Local && operation <= Operation.Tuple;
    const kind = isObject ? this.bytes[this.at] & LOW_MASK : 0;
    const first = isObject ? this.number(LOW_BITS) : hasOperand ? this.number() : 0;
    const hasFold = operation === Operation.Tuple && this.dialect.version > 1;
    const second = isObject || hasFold ? this.number() : 0;
    if (this.at > this.bytes.length) return false;

    if (operation === Operation.End && payload === 0) return (this.hasEnded = true);
    if (operation === Operation.String) {
      if (this.lastTarget < 0) return this.fail('a string follows no reference');
      if (payload >= NUMBER_LIMIT) return this.fail('a string is too large');
      this.sink.string(this.lastTarget, payload);
      this.lastTarget = -1;
      return true;
    }
    const step = operation === Operation.End ? payload - 1 : payload;
    const written = (this.lastIds[operation] + ((step >>> 1) ^ -(step & 1))) | 0;
    if (written < 0 || step >= NUMBER_LIMIT) return this.fail("an object's id is out of range");
    const id = this.successors.of(written);
    if (operation === Operation.End) {
      if (this.successors.count === MOST_SUCCESSORS)
        return this.fail('too many ids have passed to new objects');
      this.successors.add(written);
    } else if (isObject) {
      if (!(first < NUMBER_LIMIT && second < NUMBER_LIMIT && (OBJECT_KINDS >> kind) & 1))
        return this.fail('an object has an impossible type or size');
      this.sink.object(id, kind, first, second, operation === Operation.More);
    } else {
      if (first >= NUMBER_LIMIT || second >= NUMBER_LIMIT)
        return this.fail('a reference has an impossible operand');
      this.sink.reference(operation, hasFold ? this.dialect.tupleId(written, second) : id, first);
    }
    this.lastIds[operation] = written;
    this.lastTarget = isObject || operation === Operation.End ? -1 : id;
    return true;
  }

  private definition(kind: number): boolean {
    const [first, second, third] = [this.number(), this.number(), this.number()];
    const length = this.number();
    if (length > MOST_TEXT_BYTES || first + second + third === Infinity)
      return this.fail('a definition is too long');
    this.at += length;
    if (this.at > this.bytes.length) return false;
    const text = this.bytes.subarray(this.at - length, this.at);
    this.sink.definition(kind, text, [first, second, third], this.successors);
    return true;
  }
}
