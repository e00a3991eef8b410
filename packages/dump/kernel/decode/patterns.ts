// Numbers the patterns of memprof's events. The key of one is its bytes, which are not decoded:
// up to 12 before the address, up to 2 after it, and then its variant.

import { BATCH_SIZE, MOST_PATTERNS, Pattern } from '../shared';
import { MASKS, outcome, PATTERNS } from './layout';

export const LONGEST_LEAD: usize = 12;
export const LONGEST_SIZE: usize = 2;

const CELL_BITS: u32 = 15;
const CELLS: usize = PATTERNS + MOST_PATTERNS * offsetof<Pattern>();
const VARIANT_SHIFT: u64 = 48;
const NUMBER_SHIFT: u64 = 50;

@unmanaged
class Cell {
  low: u64;
  /** Its top bits are the pattern's number, or 0. */
  high: u64;

  @inline get number(): u32 {
    return <u32>(this.high >> NUMBER_SHIFT);
  }

  /** 0 if it has that key. */
  @inline difference(low: u64, high: u64): u64 {
    return (this.low ^ low) | ((this.high ^ high) << (64 - NUMBER_SHIFT));
  }
}

function cellAt(index: usize): Cell {
  return changetype<Cell>(CELLS + index * offsetof<Cell>());
}

function indexOf(low: u64, high: u64): usize {
  return <usize>((low * 0x9e3779b97f4a7c15 + high * 0xc2b2ae3d27d4eb4f) >> (64 - CELL_BITS));
}

export class Patterns {
  @inline static lowKey(start: usize, leadLength: usize): u64 {
    return load<u64>(start) & load<u64>(MASKS - leadLength);
  }

  /** Of an event that is too long for a key, it lacks the last bytes of a number, and so matches none. */
  @inline static highKey(start: usize, leadLength: usize, sizeAt: usize, end: usize): u64 {
    const lead = load<u32>(start, 8) & load<u32>(MASKS - leadLength, 8);
    const size = load<u16>(sizeAt) & load<u16>(MASKS - (end - sizeAt));
    return (<u64>lead) | ((<u64>size) << 32);
  }

  @inline static firstCell(low: u64, high: u64): Cell {
    return cellAt(indexOf(low, high));
  }

  /** A new key gets `outcome.nextPattern`, which the caller must then define. `variant` is below 4. */
  static numberOf(low: u64, plainHigh: u64, variant: u32): u32 {
    const high = plainHigh | ((<u64>variant) << VARIANT_SHIFT);
    let index = indexOf(low, high);
    for (; cellAt(index).number !== 0; index = (index + 1) & ((1 << CELL_BITS) - 1)) {
      if (cellAt(index).difference(low, high) === 0) return cellAt(index).number;
    }
    cellAt(index).low = low;
    cellAt(index).high = high | ((<u64>outcome.nextPattern) << NUMBER_SHIFT);
    return outcome.nextPattern;
  }

  @inline static get hasRoomForBatch(): bool {
    return outcome.nextPattern + BATCH_SIZE <= MOST_PATTERNS;
  }

  static forget(): void {
    if (outcome.nextPattern > 1) memory.fill(CELLS, 0, offsetof<Cell>() << CELL_BITS);
    // Or else an empty cell would have the key that is all zeros.
    Patterns.firstCell(0, 0).low = 1;
    outcome.nextPattern = 1;
    outcome.patternRound++;
  }
}
