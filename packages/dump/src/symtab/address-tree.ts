import { AVLTree } from 'avl';
import { NOT_FOUND, withRoom } from '@ljprof/base';
import { slotsByAddress } from './address-order';
import { loadSorted } from './balanced-nodes';

/** 64-bit addresses in an AVL tree, whose keys are their slots. No address is ever removed. */
export class AddressTree {
  size = 0;
  /** The halves of each slot's address. */
  low = new Int32Array(64);
  high = new Int32Array(64);
  private readonly tree = new AVLTree<number>((a, b) => this.compare(a, this.low[b], this.high[b]));
  /** Slots that were appended join the tree at the next lookup. */
  private hasAppended = false;
  /** For each appended slot, itself or the later one that took its place. */
  private inForce: Int32Array = new Int32Array(0);
  private lastFound = 0;

  /** Gives an address a new slot, which takes the place of any that it had. It is for many in a row. */
  append(low: number, high: number): number {
    this.hasAppended = true;
    return this.addSlot(low, high);
  }

  /** The same, for each of some addresses. Returns the first slot. */
  appendAll(low: Int32Array, high: Int32Array): number {
    this.hasAppended = true;
    this.makeRoom(low.length);
    this.low.set(low, this.size);
    this.high.set(high, this.size);
    this.size += low.length;
    return this.size - low.length;
  }

  /** Gives a slot to an address that `find` did not find. */
  insert(low: number, high: number): number {
    const slot = this.addSlot(low, high);
    this.tree.insert(slot);
    return slot;
  }

  /**
   * The slot of an address, or `NOT_FOUND`. A symbol flood repeats the addresses in the order of their
   * slots, so the last answer and the next slot are tried first. That saves the benchmark's
   * flood 20 ms of 280.
   */
  find(low: number, high: number): number {
    this.loaded();
    const { inForce, lastFound } = this;
    for (let slot = lastFound; slot <= lastFound + 1 && slot < inForce.length; slot++) {
      if (this.compare(slot, low, high) === 0) return inForce[(this.lastFound = slot)];
    }
    const nearest = this.floor(low, high);
    if (nearest === NOT_FOUND || this.compare(nearest, low, high) !== 0) return NOT_FOUND;
    return (this.lastFound = nearest);
  }

  /** The slot of the nearest address at or below one, or `NOT_FOUND`. */
  floor(low: number, high: number): number {
    return this.nearest(low, high, true);
  }

  /** The slot of the nearest address above one, or `NOT_FOUND`. */
  above(low: number, high: number): number {
    return this.nearest(low, high, false);
  }

  /** The slots that are in force, by ascending address. */
  inOrder(): number[] {
    return this.loaded().keys();
  }

  /** Negative if a slot's address is below the given one, 0 if they are equal, and otherwise positive. */
  compare(slot: number, low: number, high: number): number {
    if (this.high[slot] !== high) return this.high[slot] >>> 0 < high >>> 0 ? -1 : 1;
    if (this.low[slot] === low) return 0;
    return this.low[slot] >>> 0 < low >>> 0 ? -1 : 1;
  }

  private nearest(low: number, high: number, wantsBelow: boolean): number {
    let nearest = NOT_FOUND;
    for (let node = this.loaded().root; node;) {
      const isBelow = this.compare(node.key, low, high) <= 0;
      if (isBelow === wantsBelow) nearest = node.key;
      node = isBelow ? node.right : node.left;
    }
    return nearest;
  }

  private loaded(): AVLTree<number> {
    if (!this.hasAppended) return this.tree;
    this.hasAppended = false;
    const { slots, inForce } = slotsByAddress(
      this.low.subarray(0, this.size),
      this.high.subarray(0, this.size),
    );
    loadSorted(this.tree, slots);
    this.inForce = inForce;
    return this.tree;
  }

  private addSlot(low: number, high: number): number {
    this.makeRoom(1);
    this.low[this.size] = low;
    this.high[this.size] = high;
    return this.size++;
  }

  private makeRoom(count: number): void {
    this.low = withRoom(this.low, this.size + count);
    this.high = withRoom(this.high, this.size + count);
  }
}
