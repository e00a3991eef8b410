// Numbers host stacks, so that two have one number if they run through the same functions.

import { outcome } from './layout';
import { AddressCache, ADDRESS_CACHE_END } from './address-cache';
import { Kind, Table } from './table';
import { Uleb } from './uleb';

/** A longer host stack is left to the decoder. */
export const LONGEST_HOST_STACK: u32 = 16 << 10;

const SLOTS: usize = ADDRESS_CACHE_END;
export const SLOTS_END: usize = SLOTS + 4 * <usize>LONGEST_HOST_STACK;

export class HostStacks {
  /** Whether stacks differ by their addresses, and not only by their functions. */
  static hasAddresses: bool = false;

  /** The address after a host stack: its terminator is its only 0 byte. */
  @inline static endOf(start: usize): usize {
    let at = start;
    let zeros = i8x16.bitmask(i8x16.eq(v128.load(at), i8x16.splat(0)));
    while (zeros === 0) {
      at += 16;
      zeros = i8x16.bitmask(i8x16.eq(v128.load(at), i8x16.splat(0)));
    }
    return at + ctz(zeros) + 1;
  }

  /** A number above 0, or 0 for a stack that the decoder has to judge. */
  @inline static identify(start: usize, length: u32): u32 {
    const known = Table.get(Kind.HostBytes, start, length);
    return known !== 0 ? known : HostStacks.identifyNew(start, length);
  }

  static identifyNew(start: usize, length: u32): u32 {
    let at = start;
    let slotsEnd = SLOTS;
    for (; at < start + length - 1; slotsEnd += 4) {
      assert(slotsEnd < SLOTS_END);
      store<i32>(slotsEnd, AddressCache.hostSlot(Uleb.value(at), at === start));
      at += Uleb.length(at);
    }
    // A number that ends in a 0 byte is not the terminator that it seemed.
    if (at !== start + length - 1 || outcome.hasLongNumber) return 0;

    const slotBytes = <u32>(slotsEnd - SLOTS);
    const isShared = slotBytes > 0 && !HostStacks.hasAddresses;
    let identity = isShared ? Table.get(Kind.HostFunctions, SLOTS, slotBytes) : 0;
    if (identity === 0) {
      identity = Table.count + 1;
      if (isShared) Table.set(Kind.HostFunctions, SLOTS, slotBytes, identity);
    }
    // Where addresses hardly ever repeat, they must not crowd out the rest.
    if (!isShared || !Table.isHalfFull) Table.set(Kind.HostBytes, start, length, identity);
    return identity;
  }
}
