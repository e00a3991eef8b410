// Frees are lost with the damaged bytes of a dump, so the garbage of that moment stays live for good.
import { reachOfTwoSweeps } from './collector';
import { totals } from './totals';

/** A stretch of births whose live blocks prove nothing. */
@unmanaged
export class Doubt {
  from: f64;
  to: f64;
}

/** After these, the last one is made longer. */
const MOST_DOUBTS: u32 = 32;
export const DOUBTS = memory.data(<i32>(MOST_DOUBTS * offsetof<Doubt>()), 8);
let count: u32 = 0;

function doubtAt(index: u32): Doubt {
  return changetype<Doubt>(DOUBTS + index * offsetof<Doubt>());
}

export function noteGap(): void {
  const from = reachOfTwoSweeps();
  if (count === 0 || (count < MOST_DOUBTS && from > doubtAt(count - 1).to))
    doubtAt(count++).from = from;
  doubtAt(count - 1).to = totals.allocatedBytes;
}

export function doubtCount(): u32 {
  return count;
}

export class Gaps {
  @inline static isInDoubt(birth: f64): bool {
    for (let index: u32 = 0; index < count; index++) {
      if (birth >= doubtAt(index).from && birth <= doubtAt(index).to) return true;
    }
    return false;
  }
}
