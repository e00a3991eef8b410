import { NOT_FOUND, PairIndex } from '@ljprof/base';
import type { Frame, FrameTable } from '@ljprof/profile';
import type { Chunk } from '../../symtab/chunk-name';
import { NameColumn } from '../../symtab/name-column';
import type { Symtab } from '../../symtab/symtab';
import type { Naming } from './naming';
import { SlotCache } from './slot-cache';

/** A place that has had more is flushed all the time, and its numbers tell nothing. */
const MOST_TRACE_NUMBERS = 32;

/**
 * Turns Lua functions and traces into frames. A frame is found by what an address means now, its
 * chunk and first line, and never by the address, so reloaded code is told apart.
 */
export class LuaResolver {
  private readonly chunkNames = new NameColumn();
  private readonly chunkByHash = new PairIndex();
  private readonly chunks: Chunk[] = [];

  /** A function is a chunk and a first line. */
  private readonly functions = new PairIndex();
  private readonly chunkOfFunction: number[] = [];
  private readonly functionOfSlot = new SlotCache();

  /** A place is a function and a line in it. */
  private readonly places = new PairIndex();
  private readonly frameOfPlace = new SlotCache();

  /** By the frame where a trace starts and, if its name has that, its number. */
  private readonly traces = new PairIndex();
  private readonly frameOfTrace: number[] = [];
  /** Its frame's list of numbers, for as long as that has room. */
  private readonly numbersOfTrace: (number[] | undefined)[] = [];

  constructor(
    private readonly symtab: Symtab,
    private readonly table: FrameTable,
    private readonly naming: Naming,
  ) {}

  forget(slot: number): void {
    this.functionOfSlot.forget(slot);
  }

  /** The frame of a line in the function at a prototype address. */
  frameAt(low: number, high: number, line: number): number {
    return this.frameInSlot(this.symtab.lua.find(low, high), line);
  }

  traceFrame(number: number): number {
    const { traces } = this.symtab;
    const slot = traces.find(number);
    const functionSlot = slot === NOT_FOUND ? NOT_FOUND : traces.functionOf(slot);
    const start =
      functionSlot === NOT_FOUND
        ? NOT_FOUND
        : this.frameInSlot(functionSlot, traces.startLine(slot));
    const isNumbered = start === NOT_FOUND || this.naming.numbersTraces;
    const trace = this.traces.intern(start, isNumbered ? number : 0);
    if (trace === this.frameOfTrace.length) this.addTrace(start, number >>> 0);
    const numbers = this.numbersOfTrace[trace];
    if (
      numbers &&
      !numbers.includes(number >>> 0) &&
      numbers.push(number >>> 0) === MOST_TRACE_NUMBERS
    ) {
      this.numbersOfTrace[trace] = undefined;
    }
    return this.frameOfTrace[trace];
  }

  private frameInSlot(slot: number, line: number): number {
    let luaFunction = NOT_FOUND;
    if (slot !== NOT_FOUND) {
      luaFunction = this.functionOfSlot.get(slot);
      if (luaFunction === NOT_FOUND)
        luaFunction = this.functionOfSlot.set(slot, this.functionIn(slot));
    }
    const place = this.places.intern(luaFunction, line);
    const frame = this.frameOfPlace.get(place);
    if (frame !== NOT_FOUND) return frame;
    return this.frameOfPlace.set(place, this.table.add(this.describe(slot, luaFunction, line)));
  }

  private describe(slot: number, luaFunction: number, line: number): Frame {
    if (slot === NOT_FOUND) return this.naming.lua(undefined, line >>> 0, undefined);
    const chunk = this.chunks[this.chunkOfFunction[luaFunction]];
    return this.naming.lua(chunk, line >>> 0, this.symtab.lua.firstLine(slot) >>> 0);
  }

  private functionIn(slot: number): number {
    const chunk = this.chunkIn(slot);
    const luaFunction = this.functions.intern(chunk, this.symtab.lua.firstLine(slot));
    this.chunkOfFunction[luaFunction] = chunk;
    return luaFunction;
  }

  /** Finds a chunk by its name's bytes, so that each name becomes a string only once. */
  private chunkIn(slot: number): number {
    const names = this.symtab.lua.chunks;
    const hash = names.hash(slot);
    for (let collisions = 0; ; collisions++) {
      const chunk = this.chunkByHash.intern(hash, collisions);
      if (chunk === this.chunks.length) {
        this.chunkNames.copy(chunk, names, slot);
        this.chunks.push(this.naming.chunk(names.get(slot)));
      }
      if (this.chunkNames.matches(chunk, names, slot)) return chunk;
    }
  }

  /** Traces that start at one place share a frame, which lists their numbers. */
  private addTrace(start: number, number: number): void {
    const frame = this.naming.trace(
      number,
      start === NOT_FOUND ? undefined : this.table.frames[start],
    );
    const traceNumbers: number[] = [];
    this.numbersOfTrace.push(traceNumbers);
    this.frameOfTrace.push(this.table.add({ ...frame, traceNumbers }));
  }
}
