// What the TypeScript side last said of each address, so that it is seldom asked again.

import { findSymbol, identifyLua, identifyTrace } from './host';
import { ADDRESS_CACHE, outcome } from './layout';
import { Uleb } from './uleb';

@unmanaged
class LuaEntry {
  /** Its address, as `Uleb.digits` gives it. */
  digits: u64;
  line: u32;
  /** The profile's frame plus one, so that 0 marks an empty entry. */
  identity: u32;
}

@unmanaged
class TraceEntry {
  number: u32;
  /** The profile's frame plus one, so that 0 marks an empty entry. */
  identity: u32;
}

/** A part of a C function. A length of 0 marks an empty entry. */
@unmanaged
class AddressRange {
  first: u64;
  length: u32;
  slot: i32;

  @inline has(address: u64): bool {
    return address - this.first < <u64>this.length;
  }
}

const LUA_BITS: u32 = 13;
const TRACE_COUNT: u32 = 512;
const PAIR_COUNT: u32 = 1 << 14;
/** Addresses that differ only in this many low bits share a pair of ranges. */
const GRANULE_BITS: u64 = 6;
const LONGEST_REACH: u64 = 1 << 30;

const LUA: usize = ADDRESS_CACHE;
const TRACES: usize = LUA + (offsetof<LuaEntry>() << LUA_BITS);
const PAIRS: usize = TRACES + TRACE_COUNT * offsetof<TraceEntry>();
const PAIR_BYTES = <u32>(2 * offsetof<AddressRange>());
/** The addresses of the pairs that are in use. */
const USED_PAIRS: usize = PAIRS + PAIR_COUNT * PAIR_BYTES;
export const ADDRESS_CACHE_END: usize = USED_PAIRS + 4 * PAIR_COUNT;

let usedPairsEnd = USED_PAIRS;
let knowsTraces = false;

export class AddressCache {
  @inline static luaEntry(digits: u64): LuaEntry {
    const index = <u32>((digits * 0x9e3779b97f4a7c15) >> (64 - LUA_BITS));
    return changetype<LuaEntry>(LUA + index * offsetof<LuaEntry>());
  }

  /** The same as `luaFrame`, for an address that is still encoded, and fits a word. */
  @inline static luaFrameAt(at: usize, line: u32): u32 {
    const digits = Uleb.digits(at);
    const entry = AddressCache.luaEntry(digits);
    if (entry.digits !== digits) entry.identity = 0;
    if (entry.line !== line) entry.identity = 0;
    if (entry.identity === 0) {
      entry.identity = AddressCache.askForLua(Uleb.joinDigits(digits), line) + 1;
      entry.digits = digits;
      entry.line = line;
    }
    return entry.identity - 1;
  }

  static luaFrame(address: u64, line: u32): u32 {
    const digits = Uleb.digitsOf(address);
    const entry = AddressCache.luaEntry(digits);
    const isKnown = entry.identity !== 0 && entry.digits === digits && entry.line === line;
    return isKnown && address >> 56 === 0
      ? entry.identity - 1
      : AddressCache.askForLua(address, line);
  }

  static askForLua(address: u64, line: u32): u32 {
    return identifyLua(<i32>address, <i32>(address >> 32), line);
  }

  static traceFrame(number: u32): u32 {
    const place = TRACES + (number & (TRACE_COUNT - 1)) * offsetof<TraceEntry>();
    const entry = changetype<TraceEntry>(place);
    if (entry.number !== number || entry.identity === 0) {
      entry.identity = identifyTrace(number) + 1;
      entry.number = number;
      knowsTraces = true;
    }
    return entry.identity - 1;
  }

  /** Every frame but the innermost is a return address, which belongs to the byte before it. */
  @inline static hostSlot(address: u64, isInnermost: bool): i32 {
    return AddressCache.rangeOf(address - <u64>!isInnermost).slot;
  }

  @inline static rangeOf(address: u64): AddressRange {
    const pair =
      PAIRS +
      (((<u32>(address >> GRANULE_BITS)) ^ (<u32>(address >> 20))) & (PAIR_COUNT - 1)) * PAIR_BYTES;
    const second = changetype<AddressRange>(pair + offsetof<AddressRange>());
    if (changetype<AddressRange>(pair).has(address)) return changetype<AddressRange>(pair);
    return second.has(address) ? second : AddressCache.askForRange(address, pair);
  }

  static askForRange(address: u64, pair: usize): AddressRange {
    const range = changetype<AddressRange>(pair);
    if (range.length === 0) {
      assert(usedPairsEnd < ADDRESS_CACHE_END);
      store<usize>(usedPairsEnd, pair);
      usedPairsEnd += 4;
    }
    memory.copy(pair + offsetof<AddressRange>(), pair, offsetof<AddressRange>());
    range.slot = findSymbol(<i32>address, <i32>(address >> 32));
    range.first = address - min(address - outcome.symbolFirst, LONGEST_REACH);
    range.length = <u32>(
      (address - range.first + min(outcome.symbolLast - address, LONGEST_REACH) + 1)
    );
    return range;
  }

  static forgetRanges(): void {
    for (; usedPairsEnd > USED_PAIRS; usedPairsEnd -= 4)
      memory.fill(load<usize>(usedPairsEnd - 4), 0, PAIR_BYTES);
  }

  static forgetLua(): void {
    memory.fill(LUA, 0, PAIRS - LUA);
  }
}

export function forgetTraces(): void {
  if (knowsTraces) memory.fill(TRACES, 0, PAIRS - TRACES);
  knowsTraces = false;
}

/** A trace is named after its function, so those are forgotten too. */
export function forgetLuaAddress(low: u32, high: u32): void {
  forgetTraces();
  AddressCache.luaEntry(Uleb.digitsOf(((<u64>high) << 32) | (<u64>low))).identity = 0;
}
