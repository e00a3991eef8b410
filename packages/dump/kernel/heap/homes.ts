// Finds where in the live heap a batch's addresses belong, before any block is added or removed.
import { HeapEvent } from '../shared';
import { Entry, ENTRY_BYTES, OFFSET_MASK } from './entry';
import { Meanings } from './meanings';
import { Regions } from './regions';
import { BATCH, totals } from './totals';
import { ANALYSES } from './variant';

export const FIRST_EVENT = changetype<HeapEvent>(BATCH);

/** Each move costs a pass over the batch. After this many, its other events find their homes one by one. */
const MOST_MOVES: u32 = 16;
/** It seems crowded, so no quick path takes it for a home. */
const UNKNOWN = changetype<Entry>(memory.data<i32>([-1, 0, 0]));
let moves: u32 = 0;

export class Homes {
  /** Of the batch. */
  static end: HeapEvent = FIRST_EVENT;

  @inline static of(event: HeapEvent): Entry {
    return changetype<Entry>(event.start);
  }

  /** As `of`, for the paths that handle any block. */
  @inline static surely(event: HeapEvent): Entry {
    return Homes.of(event) === UNKNOWN ? Regions.homeOf(event.address, false) : Homes.of(event);
  }

  @inline private static set(event: HeapEvent, home: Entry): void {
    event.start = changetype<u32>(home);
  }

  static find(end: HeapEvent): void {
    Regions.makeRoom();
    Homes.end = end;
    moves = 0;
    let event = Homes.findUsual(FIRST_EVENT, end);
    for (; event !== end; event = Homes.findUsual(event.next, end))
      Homes.set(event, Regions.homeOf(event.address, Meanings.at(event.pattern).allocates !== 0));
  }

  /** Returns the first event whose region takes a search. With no call in it, V8 keeps this loop in registers. */
  @inline private static findUsual(first: HeapEvent, end: HeapEvent): HeapEvent {
    let event = first;
    for (; event !== end; event = event.next) {
      const address = event.address;
      const region = Regions.slot(Regions.firstIndexOf(address));
      if (region.lastAddress !== (address | OFFSET_MASK)) break;
      Homes.set(event, region.homeOf(<u32>address));
    }
    return event;
  }

  /**
   * Reads them, and the meanings. These reads do not wait for each other, so the processor overlaps their cache
   * misses, as it cannot when it follows one event at a time.
   */
  static fetch(): void {
    const end = Homes.end;
    let bits: u32 = 0;
    for (let event = FIRST_EVENT; event !== end; event = event.next) {
      // An entry may end in the next cache line.
      const home = event.start;
      bits |= load<u32>(home) | (ANALYSES ? load<u32>(home, ENTRY_BYTES - 4) : 0);
      bits |= Meanings.at(event.pattern).stamp;
    }
    totals.unused = bits;
  }

  /** The region of an event has a new table, and so the later events in it have new homes. */
  static findAgain(moved: HeapEvent): void {
    const end = Homes.end;
    if (++moves > MOST_MOVES) return;
    if (moves === MOST_MOVES) {
      for (let event = moved.next; event !== end; event = event.next) Homes.set(event, UNKNOWN);
      return;
    }
    const region = Regions.find(moved.address);
    const lastAddress = region.lastAddress;
    for (let event = moved.next; event !== end; event = event.next) {
      if ((event.address | OFFSET_MASK) === lastAddress)
        Homes.set(event, region.homeOf(<u32>event.address));
    }
  }
}
