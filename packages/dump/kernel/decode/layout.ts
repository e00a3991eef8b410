// The kernel's memory. Every part has a fixed size but the window, which comes last and can grow.
// A page costs nothing until it is written.

import { StackFrame } from '../shared/samples';

/** What a call has to say beyond its result. */
@unmanaged
export class Outcome {
  /** The position of the first event that was not taken. */
  eventStart: u32;
  /** How far reading went. Past the window's end, it means that this event is not whole. */
  position: u32;
  hasLongNumber: u32;
  /** Whether that event has a number that no profiler writes. */
  isImpossible: u32;
  /** The addresses that belong to the symbol which `findSymbol` last found, inclusive. */
  symbolFirst: u64;
  symbolLast: u64;
  /** What is in the batch: the samples' numbers, and the bytes of those that are new. */
  samples: u32;
  newBytes: u32;
  /** The VM state of the last sample that was matched. */
  state: u32;
  /** Whether any sample of the recording has had host frames. */
  hasHostFrames: u32;
  /** The number that the next pattern gets, and how often the numbers have started again. */
  nextPattern: u32;
  patternRound: u32;
}

export const OUTCOME: usize = 64;
/** From `MASKS - n` on come n bytes with all bits, and then zeros. It is there once a memprof stream starts. */
export const MASKS: usize = 192;
export const LONGEST_MASK: usize = 64;
/** Two bytes for each header: whether its event has one number before the address, and whether it has two. */
export const LEADS: usize = 256;
/** Events, symbols, or the numbers of samples. */
export const BATCH: usize = LEADS + 512;
export const BATCH_BYTES: usize = 32 << 10;

/** The cache of addresses, and the key of the sample that is being read. */
export const ADDRESS_CACHE: usize = BATCH + BATCH_BYTES;
const ADDRESS_CACHE_BYTES: usize = 2 << 20;

/** `Pattern`s, and then the table that finds them. */
export const PATTERNS: usize = ADDRESS_CACHE + ADDRESS_CACHE_BYTES;
const PATTERNS_BYTES: usize = 1 << 20;

/** The limit for one stack. It is `MAX_STACK_DEPTH` in src/decode/limits.ts. */
export const MOST_FRAMES: i32 = 1 << 17;
const LARGEST_SAMPLE: usize = (2 * <usize>MOST_FRAMES + 4) * offsetof<StackFrame>();

/** The `DecodedSample` that the decoder last asked for. */
export const SAMPLE: usize = PATTERNS + PATTERNS_BYTES;

/** The batch's `DecodedSample`s. It is full past the usual size, and has room for one more then. */
export const NEW_SAMPLES: usize = SAMPLE + LARGEST_SAMPLE;
export const USUAL_NEW_BYTES: usize = 64 << 10;
const MOST_NEW_BYTES: usize = USUAL_NEW_BYTES + LARGEST_SAMPLE;

export const MEMO: usize = NEW_SAMPLES + MOST_NEW_BYTES;
export const MEMO_BYTES: usize = 8 << 20;

/** Runs of C symbols, kept for comparison. */
export const TAPE: usize = MEMO + MEMO_BYTES;
export const TAPE_BYTES: usize = 8 << 20;

export const WINDOW: usize = TAPE + TAPE_BYTES;

export const outcome = changetype<Outcome>(OUTCOME);
