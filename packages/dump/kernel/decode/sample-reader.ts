// The grammar of a sysprof sample. sample-key.ts is a shortcut for the samples that were seen before.

import {
  BUILTIN_FRAME,
  C_FUNCTION,
  DecodedSample,
  LUA_FRAME,
  LUA_STACK_END,
  TRACE,
} from '../shared/samples';
import { AddressCache } from './address-cache';
import { MEMO, MOST_FRAMES, NEW_SAMPLES, outcome, SAMPLE, WINDOW } from './layout';
import { Uleb } from './uleb';

export const enum SampleFault {
  None,
  /** The byte before `outcome.position` is not the header of a Lua frame. */
  FrameHeader,
  LongNumber,
  DeepLuaStack,
  DeepHostStack,
}

const LOWEST_ADDRESS: u64 = 4096;
const ADDRESS_LIMIT: u64 = 1 << 48;
const LINE_LIMIT: u64 = 1 << 32;

let at: usize = 0;

/** A profiler writes no number outside its range, and none that ends in a needless 0 byte. */
function readNumber(least: u64, most: u64): u64 {
  const value = Uleb.value(at);
  const length = Uleb.length(at);
  at += length;
  if (value < least || value > most || (length > 1 && load<u8>(at - 1) === 0))
    outcome.isImpossible = 1;
  return value;
}

/** A trace's number is read as a builtin's id is. */
function readLuaFrame(sample: DecodedSample, kind: u32): void {
  const frame = sample.frame(sample.luaDepth++);
  frame.kind = <u16>kind;
  if (kind !== BUILTIN_FRAME) frame.address = readNumber(LOWEST_ADDRESS, ADDRESS_LIMIT - 1);
  if (kind === BUILTIN_FRAME || kind === LUA_FRAME) frame.id = <i32>readNumber(0, LINE_LIMIT - 1);
}

function readFrames(sample: DecodedSample, limit: usize): SampleFault {
  if (sample.state === TRACE) {
    readLuaFrame(sample, BUILTIN_FRAME);
    readLuaFrame(sample, LUA_FRAME);
    return SampleFault.None;
  }
  while (sample.state - 1 < C_FUNCTION && at <= limit && !outcome.hasLongNumber) {
    const kind = <u32>load<u8>(at++);
    if (kind === LUA_STACK_END) break;
    if (kind < LUA_FRAME || kind > BUILTIN_FRAME) return SampleFault.FrameHeader;
    if (sample.luaDepth === MOST_FRAMES) return SampleFault.DeepLuaStack;
    readLuaFrame(sample, kind);
  }
  while (at < limit && load<u8>(at) !== 0 && !outcome.hasLongNumber) {
    if (sample.hostDepth === MOST_FRAMES) return SampleFault.DeepHostStack;
    sample.frame(sample.luaDepth + sample.hostDepth++).address = readNumber(0, u64.MAX_VALUE);
  }
  at++;
  return SampleFault.None;
}

function decode(sample: DecodedSample, start: usize, limit: usize): SampleFault {
  outcome.hasLongNumber = outcome.isImpossible = 0;
  sample.state = load<u8>(start);
  sample.luaDepth = sample.hostDepth = 0;
  at = start + 1;
  const fault = readFrames(sample, limit);
  if (outcome.hasLongNumber) return SampleFault.LongNumber;
  outcome.position = <u32>(at - WINDOW);
  return fault;
}

/** Decodes a sample into `SAMPLE`, where the `id` of a Lua function is its first line. */
export function readSample(position: u32, end: u32): SampleFault {
  return decode(changetype<DecodedSample>(SAMPLE), WINDOW + position, WINDOW + end);
}

/** Adds a whole and sound sample to the batch, with its addresses resolved. */
export function addNewSample(start: usize, limit: usize, number: u32): void {
  const sample = changetype<DecodedSample>(NEW_SAMPLES + outcome.newBytes);
  const fault = decode(sample, start, limit);
  assert(fault === SampleFault.None && at <= limit && sample.end <= MEMO);
  sample.number = number;
  for (let index = 0; index < sample.luaDepth; index++) {
    const frame = sample.frame(index);
    if (<u32>frame.kind === LUA_FRAME) frame.id = AddressCache.luaFrame(frame.address, frame.id);
  }
  if (sample.state === TRACE) sample.frame(0).id = AddressCache.traceFrame(sample.frame(0).id);
  for (let index = 0; index < sample.hostDepth; index++) {
    const frame = sample.frame(sample.luaDepth + index);
    frame.id = AddressCache.hostSlot(frame.address, index === 0);
    outcome.hasHostFrames = 1;
  }
  outcome.newBytes = <u32>(sample.end - NEW_SAMPLES);
}
