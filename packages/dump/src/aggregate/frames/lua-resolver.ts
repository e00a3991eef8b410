import { NOT_FOUND, PairIndex } from '@ljprof/base';
import type { Frame, FrameTable } from '@ljprof/profile';
import type { Chunk } from '../../symtab/chunk-name';
import type { Symtab } from '../../symtab/symtab';
import { ChunkTable } from './chunk-table';
import { LineIndex } from './line-index';
import type { Naming } from './naming';
import { SlotCache } from './slot-cache';

/** A place that has had more is flushed all the time, and its numbers tell nothing. */
const MOST_TRACE_NUMBERS = 32;

/**
 * Turns Lua functions and traces into frames. A frame is found by what an address means now, its
 * chunk and first line, and never by the address, so reloaded code is told apart.
 */
export class LuaResolver {
  private readonly chunkTable: ChunkTable;

  /** A function is a chunk and a first line. */
  private readonly functions = new LineIndex();
  private functionCount = 0;
  private readonly chunkOfFunction = new SlotCache();
  private readonly functionOfSlot = new SlotCache();

  /** By a function and a line in it. */
  private readonly frames = new LineIndex();
  private readonly chunkOfFrame = new SlotCache();

  /** By the frame where a trace starts and, if its name has that, its number. */
  private readonly traces = new PairIndex();
  private readonly frameOfTrace: number[] = [];
  /** Its frame's list of numbers, for as long as that has room. */
  private readonly numbersOfTrace: (number[] | undefined)[] = [];

  constructor(
    private readonly symtab: Symtab,
    private readonly table: FrameTable,
    private readonly naming: Naming,
  ) {
    this.chunkTable = new ChunkTable(naming);
  }

  forget(slot: number): void {
    this.functionOfSlot.forget(slot);
  }

  /** The frame of a line in the function at a prototype address. */
  frameAt(low: number, high: number, line: number): number {
    return this.frameInSlot(this.symtab.lua.find(low, high), line);
  }

  /** The number of a Lua frame's chunk, or `NOT_FOUND`. */
  chunkOf(frame: number): number {
    return this.chunkOfFrame.get(frame);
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
    const frame = this.frames.get(luaFunction, line);
    if (frame !== NOT_FOUND) return frame;
    const added =
      slot === NOT_FOUND
        ? this.table.add(this.naming.lua(undefined, line >>> 0, undefined))
        : this.addFrame(this.chunkOfFunction.get(luaFunction), slot, line);
    return this.frames.add(luaFunction, line, added);
  }

  private addFrame(chunk: number, slot: number, line: number): number {
    const { chunks } = this.chunkTable;
    const frame = this.naming.lua(chunks[chunk], line >>> 0, this.symtab.lua.firstLine(slot) >>> 0);
    // The frame of a string has all that its chunk does, and there may be a million of those.
    if (frame.source !== undefined) chunks[chunk] = frame as Frame & Chunk;
    const added = this.table.add(frame);
    this.chunkOfFrame.set(added, chunk);
    return added;
  }

  private functionIn(slot: number): number {
    const { lua } = this.symtab;
    const chunk = this.chunkTable.numberOf(lua.chunks, slot);
    const known = this.functions.get(chunk, lua.firstLine(slot));
    if (known !== NOT_FOUND) return known;
    this.chunkOfFunction.set(this.functionCount, chunk);
    return this.functions.add(chunk, lua.firstLine(slot), this.functionCount++);
  }

  /** Traces that start at one place share a frame, which lists their numbers. */
  private addTrace(start: number, number: number): void {
    const frame = this.naming.trace(
      number,
      start === NOT_FOUND ? undefined : this.table.frames[start],
    );
    const traceNumbers: number[] = [];
    this.numbersOfTrace.push(traceNumbers);
    const added = this.table.add({ ...frame, traceNumbers });
    this.frameOfTrace.push(added);
    if (start !== NOT_FOUND) this.chunkOfFrame.set(added, this.chunkOf(start));
  }
}
