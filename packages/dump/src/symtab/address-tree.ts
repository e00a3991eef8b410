import { AVLTree } from 'avl';
import { NOT_FOUND, withRoom } from '@ljprof/base';

/** Where the halves of a 64-bit number lie, in this machine's byte order. */
const LOW_HALF = new Int32Array(BigUint64Array.of(1n).buffer).indexOf(1);
const HIGH_HALF = 1 - LOW_HALF;

/** A tree that is built in bulk has a node for one address in this many. The rest follow by links. */
const NODE_SPACING = 16;

const HINT_COUNT = 1 << 16;
/** Addresses that differ only in this many low bits share a hint. */
const HINT_SPAN_BITS = 8;

/** The same slots by ascending key. Equal keys keep their order. The engine sorts plain numbers far faster. */
function sortedBy(keys: Int32Array, slots: Int32Array): Int32Array {
  const pairs = new BigUint64Array(slots.length);
  const halves = new Int32Array(pairs.buffer);
  for (let at = 0; at < slots.length; at++) {
    halves[2 * at + HIGH_HALF] = keys[slots[at]];
    halves[2 * at + LOW_HALF] = at;
  }
  pairs.sort();
  const sorted = new Int32Array(slots.length);
  for (let at = 0; at < slots.length; at++) sorted[at] = slots[halves[2 * at + LOW_HALF]];
  return sorted;
}

/** 64-bit addresses, each with a slot, in an AVL tree. None is ever removed. */
export class AddressTree {
  size = 0;
  /** The halves of each slot's address. */
  low = new Int32Array(64);
  high = new Int32Array(64);
  /** The slot with the next higher address. */
  private next = new Int32Array(0);
  /** The slot that stands for each one's address: itself, unless a later one was appended there. */
  private standing = new Int32Array(0);
  /** How many slots are in order. The others wait for the first lookup. */
  private ordered = 0;
  private readonly tree = new AVLTree<number>((a, b) =>
    this.isAtOrBelow(a, this.low[b], this.high[b]) ? -1 : 1,
  );
  /** A recent answer near each address, to walk on from. */
  private hints = new Int32Array(0);
  private lastFound = 0;

  /** Gives an address a new slot, which takes the place of any that it had. It is for many in a row. */
  append(low: number, high: number): number {
    if (this.size === this.low.length) {
      this.low = withRoom(this.low, 8 * this.size);
      this.high = withRoom(this.high, 8 * this.size);
    }
    this.low[this.size] = low;
    this.high[this.size] = high;
    return this.size++;
  }

  /** Gives a slot to an address that has none. It is for one among lookups. */
  insert(low: number, high: number): number {
    const previous = this.floor(low, high);
    const next = this.nextOf(previous);
    const slot = this.append(low, high);
    this.next = withRoom(this.next, this.size);
    this.standing = withRoom(this.standing, this.size);
    this.next[slot] = next;
    this.standing[slot] = slot;
    if (previous !== NOT_FOUND) this.next[previous] = slot;
    this.tree.insert(slot);
    this.ordered++;
    return slot;
  }

  /** The slot of an address, or `NOT_FOUND`. */
  find(low: number, high: number): number {
    if (this.ordered < this.size) this.putInOrder();
    // A symbol flood repeats the addresses in the order of their slots.
    const last = Math.min(this.lastFound + 1, this.size - 1);
    for (let slot = this.lastFound; slot <= last; slot++) {
      if (this.isAt(slot, low, high)) return this.standing[(this.lastFound = slot)];
    }
    const nearest = this.floor(low, high);
    return nearest !== NOT_FOUND && this.isAt(nearest, low, high)
      ? (this.lastFound = nearest)
      : NOT_FOUND;
  }

  /** The slot of the nearest address at or below one, or `NOT_FOUND`. */
  floor(low: number, high: number): number {
    if (this.ordered < this.size || this.hints.length === 0) this.putInOrder();
    const hint =
      ((low >>> HINT_SPAN_BITS) ^ Math.imul(high ^ (low >>> 24), 0x9e37)) & (HINT_COUNT - 1);
    const near = this.walkFrom(this.hints[hint], low, high);
    if (near !== NOT_FOUND) return near;
    return (this.hints[hint] = this.walkFrom(this.floorInTree(low, high), low, high));
  }

  /** After `NOT_FOUND` comes the lowest, and after the highest `NOT_FOUND`. */
  nextOf(slot: number): number {
    if (this.ordered < this.size) this.putInOrder();
    return slot === NOT_FOUND ? (this.tree.min() ?? NOT_FOUND) : this.next[slot];
  }

  isAt(slot: number, low: number, high: number): boolean {
    return this.low[slot] === low && this.high[slot] === high;
  }

  /** Whether no later slot has taken its place. */
  stands(slot: number): boolean {
    return this.find(this.low[slot], this.high[slot]) === slot;
  }

  private isAtOrBelow(slot: number, low: number, high: number): boolean {
    if (this.high[slot] !== high) return this.high[slot] >>> 0 < high >>> 0;
    return this.low[slot] >>> 0 <= low >>> 0;
  }

  /** An address's floor, if that is no farther from `slot` than the next node can be. */
  private walkFrom(slot: number, low: number, high: number): number {
    if (slot === NOT_FOUND || !this.isAtOrBelow(slot, low, high)) return NOT_FOUND;
    for (let step = 0; step < NODE_SPACING; step++) {
      const next = this.next[slot];
      if (next === NOT_FOUND || !this.isAtOrBelow(next, low, high)) return slot;
      slot = next;
    }
    return NOT_FOUND;
  }

  private floorInTree(low: number, high: number): number {
    let nearest = NOT_FOUND;
    for (let node = this.tree.root; node;) {
      const isBelow = this.isAtOrBelow(node.key, low, high);
      if (isBelow) nearest = node.key;
      node = isBelow ? node.right : node.left;
    }
    return nearest;
  }

  private putInOrder(): void {
    const { low, high, size } = this;
    const standing = (this.standing = new Int32Array(size));
    const next = (this.next = new Int32Array(size));
    for (let slot = 0; slot < size; slot++) standing[slot] = slot;
    const sorted = sortedBy(high, sortedBy(low, standing));
    const nodes: number[] = [];
    let above = NOT_FOUND;
    for (let at = size - 1; at >= 0; at--) {
      const slot = sorted[at];
      if (above !== NOT_FOUND && low[above] === low[slot] && high[above] === high[slot]) {
        standing[slot] = above;
      } else {
        next[slot] = above;
        above = slot;
      }
      if (at % NODE_SPACING === 0 && nodes.at(-1) !== above) nodes.push(above);
    }
    nodes.reverse();
    this.tree.clear().load(nodes, nodes, false);
    this.hints = new Int32Array(HINT_COUNT).fill(NOT_FOUND);
    this.ordered = size;
  }
}
