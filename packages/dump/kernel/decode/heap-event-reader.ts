import { ALLOCATES, BATCH_SIZE, FREES, HeapEvent, Source } from '../shared';
import { BATCH, outcome, WINDOW } from './layout';
import { Uleb } from './uleb';

const FIRST_PAGE_END: u64 = 4096;
const MOST_NUMBERS: u32 = 6;

/**
 * All bits, for a large block that cannot be: one of 4 GiB or more, or at an address that no allocator
 * gives. Damage that shifts an event's fields makes a size of what was an address.
 */
function excessOf(address: u64, sizeAt: usize): u64 {
  const isMisplaced = (address & 7) !== 0 || address - 1 < FIRST_PAGE_END - 1;
  return isMisplaced || Uleb.value(sizeAt) >> 32 ? <u64>-1 : 0;
}

/** Where the first number ends, of those that `ends` marks. */
function after(first: usize, ends: u64): usize {
  return first + <usize>ctz(ends) + 1;
}

/** Fills the batch with the allocation events that come next, and returns how many are whole.
 * With `isStrict`, it stops at one with an address or a size that no process has. */
export function readHeapEvents(position: u32, end: u32, version: u32, isStrict: bool): u32 {
  const sources: u32 = version === 1 ? Source.C : Source.Trace;
  // There a trace has the address of its machine code too.
  const sourceWithExtra: u32 = version === 2 ? Source.Trace : 0;
  const limit = WINDOW + end;
  let at = WINDOW + position;
  let eventStart = at;
  let count: u32 = 0;
  const impossibleBits: u64 = isStrict ? (<u64>-1) << 48 : 0;
  outcome.hasLongNumber = outcome.isImpossible = 0;

  for (; count < BATCH_SIZE; count++) {
    if (at >= limit) break;
    const header = <u32>load<u8>(at);
    const source = header >> 2;
    if ((header & 3) === 0) break;
    if (source - 1 >= sources) break;
    const event = HeapEvent.at(BATCH, count);
    event.header = header;
    event.start = <u32>(at - WINDOW);
    event.site = 0;
    event.line = 0;
    // All the numbers' ends are found at once, so that reading one need not wait for the one before.
    const first = ++at;
    let ends = Uleb.endsFrom(first, MOST_NUMBERS);

    if (source !== <u32>Source.Internal) {
      event.site = Uleb.value(at);
      at = after(first, ends);
      ends &= ends - 1;
      if (source === sourceWithExtra || source === <u32>Source.Lua) {
        const line = Uleb.line(at);
        if (source === <u32>Source.Lua) event.line = line;
        at = after(first, ends);
        ends &= ends - 1;
      }
    }
    let bits: u64 = 0;
    if (header & FREES) {
      const sizeAt = after(first, ends);
      ends &= ends - 1;
      bits |= event.oldAddress = Uleb.value(at);
      if (!Uleb.isShort(sizeAt)) bits |= excessOf(event.oldAddress, sizeAt);
      event.oldSize = Uleb.size(sizeAt);
      at = after(first, ends);
      ends &= ends - 1;
    }
    if (header & ALLOCATES) {
      const sizeAt = after(first, ends);
      bits |= event.newAddress = Uleb.value(at);
      if (!Uleb.isShort(sizeAt)) bits |= excessOf(event.newAddress, sizeAt);
      event.newSize = Uleb.size(sizeAt);
      at = after(first, ends & (ends - 1));
    }
    if (at > limit) break;
    if (outcome.hasLongNumber) break;
    if (bits & impossibleBits) {
      outcome.isImpossible = 1;
      break;
    }
    eventStart = at;
  }

  outcome.eventStart = <u32>(eventStart - WINDOW);
  if (!outcome.hasLongNumber) outcome.position = <u32>(at - WINDOW);
  return count;
}
