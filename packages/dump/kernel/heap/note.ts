import { giveBack, take } from '../shared/pool';
import { ANALYSES } from './variant';

/** A block that was allocated just before a table grew, and so may be what was put in it. */
@unmanaged
export class Witness {
  address: u64;
  site: u32;
  size: u32;
}

export const WITNESSES: u32 = 8;

/** One time that a block grew. Its witnesses follow it, the latest first. */
@unmanaged
export class Growth {
  time: f64;
  site: u32;
  unused: u32;
}

export const GROWTH_BYTES = <u32>(offsetof<Growth>() + WITNESSES * offsetof<Witness>());

/** What an entry has no room for: a large size, or how the block grew. Two `Growth`s follow, the latest first. */
@unmanaged
export class Note {
  /** A note that is dropped loses this field. */
  unused: u32;
  tally: u32;
  size: f64;
  /** How often in a row it has doubled; 0 if it never grew. */
  doublings: u32;
  /** Whether it last grew by a new block and a free of the old one, and not by a reallocation. */
  wasRebuilt: u32;
  /** The times of the first of those doublings, and of the last but two. */
  firstTime: f64;
  thirdLastTime: f64;

  static make(tally: u32, size: f64): Note {
    const note = changetype<Note>(take(NOTE_BYTES));
    note.tally = tally;
    note.size = size;
    return note;
  }

  @inline drop(): void {
    giveBack(changetype<usize>(this), NOTE_BYTES);
  }

  @inline growth(age: u32): Growth {
    return changetype<Growth>(changetype<usize>(this) + offsetof<Note>() + age * GROWTH_BYTES);
  }
}

/** The next size of the pool's. */
export const NOTE_BYTES: usize = ANALYSES ? 384 : 16;
