// The kernel's memory. Every part has a fixed size but the window, which comes last and can grow.
// A page costs nothing until it is written.

import { BATCH_SIZE } from '../shared';

/** What a call has to say beyond its result. */
@unmanaged
export class Outcome {
  /** The position of the first event that was not taken. */
  eventStart: u32;
  /** How far reading went. Past the window's end, it means that this event is not whole. */
  position: u32;
  hasLongNumber: u32;
  /** Whether that event has an address or a size that no process has. */
  isImpossible: u32;
  /** The addresses that belong to the symbol which `findSymbol` last found, inclusive. */
  symbolFirst: u64;
  symbolLast: u64;
}

export const OUTCOME: usize = 64;
/** Events, or the tallies of remembered samples. */
export const BATCH: usize = 128;
export const BATCH_BYTES: usize = 64 * BATCH_SIZE;

/** What addresses mean, and the key of the sample that is being read. */
export const MEANINGS: usize = BATCH + BATCH_BYTES;
const MEANINGS_BYTES: usize = 2 << 20;

export const MEMO: usize = MEANINGS + MEANINGS_BYTES;
export const MEMO_BYTES: usize = 16 << 20;

/** Runs of C symbols, kept for comparison. */
export const TAPE: usize = MEMO + MEMO_BYTES;
export const TAPE_BYTES: usize = 16 << 20;

export const WINDOW: usize = TAPE + TAPE_BYTES;

export const outcome = changetype<Outcome>(OUTCOME);
