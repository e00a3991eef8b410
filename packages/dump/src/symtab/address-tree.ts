import { AVLTree } from 'avl';
import { NOT_FOUND, withRoom } from '@ljprof/base';
import { orderOf } from './address-order';

/** A tree that is built in bulk has a node for one address in this many. The rest follow by links. */
const NODE_SPACING = 16;

const HINT_COUNT = 1 << 16;
/** Addresses that differ only in this many low bits share a hint. */
const HINT_SPAN_BITS = 8;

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
    this.makeRoom(1);
    this.low[this.size] = low;
    this.high[this.size] = high;
    return this.size++;
  }

  /** The same, for each of some addresses. Returns the first slot. */
  appendAll(low: Int32Array, high: Int32Array): number {
    this.makeRoom(low.length);
    this.low.set(low, this.size);
    this.high.set(high, this.size);
    this.size += low.length;
    return this.size - low.length;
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

  private makeRoom(count: number): void {
    this.low = withRoom(this.low, this.size + count);
    this.high = withRoom(this.high, this.size + count);
  }

  private putInOrder(): void {
    const { size } = this;
    const { next, standing, sorted } = orderOf(
      this.low.subarray(0, size),
      this.high.subarray(0, size),
    );
    const nodes: number[] = [];
    for (let at = 0; at < size; at += NODE_SPACING) {
      if (nodes.at(-1) !== standing[sorted[at]]) nodes.push(standing[sorted[at]]);
    }
    this.tree.clear().load(nodes, nodes, false);
    this.next = next;
    this.standing = standing;
    this.hints = new Int32Array(HINT_COUNT).fill(NOT_FOUND);
    this.ordered = size;
  }
}
