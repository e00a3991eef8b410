import { enlarged, nextCapacity, take, takeUncleared } from '../shared/pool';

let capacity: u32 = 1024;
let addresses = take(4 * capacity);
let count: u32 = 0;

/** Pieces of one size. The pool links its own spares, and would miss the cache to take each. */
export class Spares {
  @inline static take(bytes: usize): usize {
    return count > 0 ? load<usize>(addresses + 4 * --count) : takeUncleared(bytes);
  }

  static giveBack(address: usize): void {
    if (count === capacity) {
      addresses = enlarged(addresses, capacity, 4);
      capacity = nextCapacity(capacity);
    }
    store<usize>(addresses + 4 * count++, address);
  }
}
