// After damage, finds the next place where events are sound again.
import { END_MARK, type PartDecoder } from '../part-decoder';
import type { ByteWindow } from '../window/byte-window';
import { Probe, UNDECIDED, UNSOUND } from './probe';

/** So many sound events in a row are no chance. */
const EVENTS_TO_TRUST = 10;
/** The tail of a real event can pass for a whole one, so the first of them are not used. */
const EVENTS_TO_DOUBT = 2;
/** After a long try that fails, the search skips this part of it, which keeps it linear. */
const SKIP_SHIFT = 6;
/** No sound event starts with this many zeros. */
const HOLE_BYTES = 128;

/** Where to go on if a run of sound events starts at the probe's position. */
function tryRun(probe: Probe, part: PartDecoder, window: ByteWindow): number {
  let resume = UNSOUND;
  for (let count = 0; count < EVENTS_TO_TRUST; count++) {
    if (count === EVENTS_TO_DOUBT) resume = probe.position;
    if (probe.peek() === END_MARK) {
      if (window.mayBeLastByte(probe.position)) return UNDECIDED;
      if (count > EVENTS_TO_DOUBT && part.mayEndAt(probe.position)) break;
    }
    const isSound = probe.position < window.end && part.isSound(probe);
    if (probe.position >= window.end) {
      if (!window.isLast) return UNDECIDED;
      return count > 2 * EVENTS_TO_DOUBT ? resume : UNSOUND;
    }
    if (!isSound) return UNSOUND;
  }
  return resume;
}

/**
 * Moves the window's position on, and returns whether events can be read from there. If not, more
 * bytes are needed, and the search goes on from there when they have come.
 */
export function findSoundEvents(window: ByteWindow, part: PartDecoder): boolean {
  const probe = new Probe(window);
  while (window.position < window.end) {
    // A crash may leave gigabytes of zeros, and only their last few need a look.
    window.position = Math.max(window.position, window.endOfZeros(window.position) - HOLE_BYTES);
    probe.position = window.position;
    const resume = tryRun(probe, part, window);
    if (resume === UNDECIDED) return false;
    if (resume !== UNSOUND) {
      window.position = resume;
      return true;
    }
    window.position += 1 + ((Math.min(probe.position, window.end) - window.position) >> SKIP_SHIFT);
  }
  window.position = window.end;
  return false;
}
