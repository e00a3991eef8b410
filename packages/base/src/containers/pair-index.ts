export const NOT_FOUND = -1;

const FIRST = 0;
const SECOND = 1;
/** An index plus one, so that 0 marks an empty slot. */
const INDEX = 2;
const SLOT_SIZE = 3;

/** Numbers distinct pairs of 32-bit integers 0, 1, 2... in the order that they are first seen. */
export class PairIndex {
  size = 0;
  private slots = new Int32Array(32 * SLOT_SIZE);
  private mask = 31;

  find(first: number, second: number): number {
    return this.slots[this.slotFor(first, second) + INDEX] - 1;
  }

  /** The pair's index, which is the old `size` if the pair is new. */
  intern(first: number, second: number): number {
    const slot = this.slotFor(first, second);
    const stored = this.slots[slot + INDEX];
    if (stored !== 0) return stored - 1;
    this.fill(slot, first, second, ++this.size);
    if (this.size * 2 > this.mask) this.grow();
    return this.size - 1;
  }

  /** The slot that holds the pair, or the empty one where it belongs. */
  private slotFor(first: number, second: number): number {
    const { slots, mask } = this;
    const hash = Math.imul(first ^ Math.imul(second, 0x85ebca6b), 0x9e3779b1);
    for (let position = hash ^ (hash >>> 15); ; position++) {
      position &= mask;
      const slot = position * SLOT_SIZE;
      if (slots[slot + FIRST] === first && slots[slot + SECOND] === second) return slot;
      if (slots[slot + INDEX] === 0) return slot;
    }
  }

  private fill(slot: number, first: number, second: number, stored: number): void {
    this.slots[slot + FIRST] = first;
    this.slots[slot + SECOND] = second;
    this.slots[slot + INDEX] = stored;
  }

  private grow(): void {
    const old = this.slots;
    // A small table grows faster, since moving its pairs is most of the cost of reading a symbol table.
    const factor = this.mask < 1 << 15 ? 8 : 2;
    // A new page that is read before it is written costs two faults, and not one.
    this.slots = new Int32Array(old.length * factor).fill(0);
    this.mask = (this.mask + 1) * factor - 1;
    for (let slot = 0; slot < old.length; slot += SLOT_SIZE) {
      if (old[slot + INDEX] === 0) continue;
      const first = old[slot + FIRST];
      const second = old[slot + SECOND];
      this.fill(this.slotFor(first, second), first, second, old[slot + INDEX]);
    }
  }
}
