import { AVLTree } from 'avl';
import { NOT_FOUND, PairIndex, printableBytes, withRoom } from '@ljprof/base';
import { addressOf } from './address';
import { UNCHANGED } from './lua-functions';
import { NameColumn } from './name-column';

export interface NativeSymbol {
  readonly address: bigint;
  readonly name: string;
}

const LOW = 0;
const HIGH = 1;
/** The slot of the symbol with the next higher address, once this one is in the tree. */
const NEXT = 2;
const SYMBOL_SIZE = 3;

/** Where the halves of a 64-bit number lie, in this machine's byte order. */
const LOW_HALF = new Int32Array(BigUint64Array.of(1n).buffer).indexOf(1);
const HIGH_HALF = 1 - LOW_HALF;

/** What `ownerAmong` gives for machine code that the compiler made. */
export const JIT_CODE = -2;

/** No function is this long, nor the code between two symbols of a stripped file. */
const LONGEST_REACH = 4 << 20;
/** `_fini` is a few instructions, and the last code of its module. */
const FINI = new DataView(new TextEncoder().encode('_fini').buffer);
const FINI_REACH = 64;
/** The compiler puts its code within a 32-bit jump of the interpreter. Any of these is near that. */
const VM_SYMBOLS = ['lj_vm_exit_handler', 'lua_pcall'];
const JUMP_RANGE = 2 ** 31;
const LOWEST_CODE = 1 << 16;

const HINT_COUNT = 1 << 16;
/** Addresses that differ only in this many low bits share a hint. */
const HINT_SPAN_BITS = 8;
const MOST_STEPS_FROM_HINT = 8;

/**
 * C symbols, in an AVL tree by address. They have no size, so an address belongs to the nearest
 * one at or below it, unless that is too far. Of several names at one address, the last stands.
 */
export class NativeSymbols {
  readonly names = new NameColumn();
  /** Whether damage has cost the leading table some. */
  hasLostSome = false;
  private vmSlot?: number;
  private readonly slots = new PairIndex();
  private symbols = new Int32Array(64 * SYMBOL_SIZE);
  /** Its keys are slots. They go in when a lookup first needs them, which in memprof is rare. */
  private readonly tree = new AVLTree<number>((a, b) =>
    this.isAtOrBelow(a, this.symbols[b * SYMBOL_SIZE + LOW], this.symbols[b * SYMBOL_SIZE + HIGH])
      ? -1
      : 1,
  );
  /** A recent answer near each address, to walk on from. No symbol is removed, so none goes bad. */
  private hints = new Int32Array(0);

  get size(): number {
    return this.slots.size;
  }

  /** The name is a range of `source`. Returns the slot whose meaning changed, or `UNCHANGED`. */
  define(low: number, high: number, source: DataView, start: number, length: number): number {
    const known = this.slots.size;
    const slot = this.slots.intern(low, high);
    if (slot === known) {
      if (slot * SYMBOL_SIZE === this.symbols.length)
        this.symbols = withRoom(this.symbols, (slot + 1) * SYMBOL_SIZE);
      this.symbols[slot * SYMBOL_SIZE + LOW] = low;
      this.symbols[slot * SYMBOL_SIZE + HIGH] = high;
    } else if (this.names.equals(slot, source, start, length)) {
      return UNCHANGED;
    }
    this.names.set(slot, source, start, length);
    return slot;
  }

  /** The slot of the symbol that starts at an address, or `NOT_FOUND`. */
  find(low: number, high: number): number {
    return this.slots.find(low, high);
  }

  /** The slot of the function that a function pointer points to, or `NOT_FOUND`. */
  findFunction(low: number, high: number): number {
    const exact = this.find(low, high);
    return exact === NOT_FOUND && !this.hasLostSome ? this.floor(low, high) : exact;
  }

  /**
   * The slot of the function of a host frame, counted from the innermost. A return address belongs
   * to the byte before it. But some builds record the interrupted instruction itself as the
   * innermost frame, so there a function's first byte is its own.
   */
  findHostFrame(low: number, high: number, frame: number): number {
    if (frame === 0) return this.floor(low, high);
    return this.floor((low - 1) | 0, low === 0 ? (high - 1) | 0 : high);
  }

  /** The slot of the nearest symbol at or below an address, or `NOT_FOUND`. */
  floor(low: number, high: number): number {
    if (this.slots.size === 0) return NOT_FOUND;
    if (this.tree.size < this.slots.size) this.completeTree();
    const hint =
      ((low >>> HINT_SPAN_BITS) ^ Math.imul(high ^ (low >>> 24), 0x9e37)) & (HINT_COUNT - 1);
    let slot = this.hints[hint];
    if (slot !== NOT_FOUND && this.isAtOrBelow(slot, low, high)) {
      for (let step = 0; step < MOST_STEPS_FROM_HINT; step++) {
        const next = this.symbols[slot * SYMBOL_SIZE + NEXT];
        if (next === NOT_FOUND || !this.isAtOrBelow(next, low, high)) return slot;
        slot = next;
      }
    }
    return (this.hints[hint] = this.floorInTree(low, high));
  }

  /** Takes an address's `floor`, and gives it back if the address is its. Otherwise: `JIT_CODE` or `NOT_FOUND`. */
  ownerAmong(nearest: number, low: number, high: number): number {
    const distance = nearest === NOT_FOUND ? Infinity : this.distanceFrom(nearest, low, high);
    if (distance <= FINI_REACH || (nearest !== NOT_FOUND && distance <= this.reachOf(nearest)))
      return nearest;
    if (this.size === 0 || distance <= LONGEST_REACH) return NOT_FOUND;
    this.completeTree();
    const next = this.nextOf(nearest);
    // A module's first functions may have no symbol.
    if (next !== NOT_FOUND && -this.distanceFrom(next, low, high) <= LONGEST_REACH)
      return NOT_FOUND;
    this.vmSlot ??= Math.max(...VM_SYMBOLS.map((name) => this.slotOfName(name)));
    const isNearVm =
      this.vmSlot !== NOT_FOUND && Math.abs(this.distanceFrom(this.vmSlot, low, high)) < JUMP_RANGE;
    return isNearVm && (high !== 0 || low >>> 0 >= LOWEST_CODE) ? JIT_CODE : NOT_FOUND;
  }

  /** Whether a symbol has every address up to the next one's. */
  reachesNext(slot: number): boolean {
    const next = this.nextOf(slot);
    if (slot === NOT_FOUND || next === NOT_FOUND) return false;
    return (
      this.distanceFrom(
        slot,
        this.symbols[next * SYMBOL_SIZE + LOW],
        this.symbols[next * SYMBOL_SIZE + HIGH],
      ) <= this.reachOf(slot)
    );
  }

  /** Writes the halves of the first and the last address that belong to a symbol which `reachesNext`. */
  writeRange(slot: number, into: Int32Array, at: number): void {
    const { symbols } = this;
    const next = this.nextOf(slot) * SYMBOL_SIZE;
    into[at] = symbols[slot * SYMBOL_SIZE + LOW];
    into[at + 1] = symbols[slot * SYMBOL_SIZE + HIGH];
    into[at + 2] = symbols[next + LOW] - 1;
    into[at + 3] = symbols[next + HIGH] - Number(symbols[next + LOW] === 0);
  }

  startsAt(slot: number, low: number, high: number): boolean {
    const symbol = slot * SYMBOL_SIZE;
    return this.symbols[symbol + LOW] === low && this.symbols[symbol + HIGH] === high;
  }

  nameOf(slot: number): string {
    return printableBytes(this.names.get(slot));
  }

  symbolOf(slot: number): NativeSymbol {
    const symbol = slot * SYMBOL_SIZE;
    const address = addressOf(this.symbols[symbol + LOW], this.symbols[symbol + HIGH]);
    return { address, name: this.nameOf(slot) };
  }

  has(name: string): boolean {
    return this.slotOfName(name) !== NOT_FOUND;
  }

  *inAddressOrder(): Iterable<NativeSymbol> {
    this.completeTree();
    for (const slot of this.tree.keys()) yield this.symbolOf(slot);
  }

  private slotOfName(name: string): number {
    return this.names.indexOf(new TextEncoder().encode(name), this.size);
  }

  /** After `NOT_FOUND` comes the lowest. The tree must be complete. */
  private nextOf(slot: number): number {
    return slot === NOT_FOUND
      ? (this.tree.min() ?? NOT_FOUND)
      : this.symbols[slot * SYMBOL_SIZE + NEXT];
  }

  private distanceFrom(slot: number, low: number, high: number): number {
    const symbol = slot * SYMBOL_SIZE;
    return (
      ((high >>> 0) - (this.symbols[symbol + HIGH] >>> 0)) * 2 ** 32 +
      ((low >>> 0) - (this.symbols[symbol + LOW] >>> 0))
    );
  }

  private reachOf(slot: number): number {
    return this.names.equals(slot, FINI, 0, FINI.byteLength) ? FINI_REACH : LONGEST_REACH;
  }

  private isAtOrBelow(slot: number, low: number, high: number): boolean {
    const symbolHigh = this.symbols[slot * SYMBOL_SIZE + HIGH];
    if (symbolHigh !== high) return symbolHigh >>> 0 < high >>> 0;
    return this.symbols[slot * SYMBOL_SIZE + LOW] >>> 0 <= low >>> 0;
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

  private completeTree(): void {
    const { tree, symbols } = this;
    if (tree.size === 0) return this.loadTree();
    for (let slot = tree.size; slot < this.slots.size; slot++) {
      const node = tree.insert(slot);
      if (!node) continue;
      symbols[slot * SYMBOL_SIZE + NEXT] = tree.next(node)?.key ?? NOT_FOUND;
      const previous = tree.prev(node);
      if (previous) symbols[previous.key * SYMBOL_SIZE + NEXT] = slot;
    }
  }

  /** Building the tree from sorted keys is several times faster than inserting them. */
  private loadTree(): void {
    const { symbols, size } = this;
    const addresses = new BigUint64Array(size);
    const halves = new Int32Array(addresses.buffer);
    for (let slot = 0; slot < size; slot++) {
      halves[2 * slot + LOW_HALF] = symbols[slot * SYMBOL_SIZE + LOW];
      halves[2 * slot + HIGH_HALF] = symbols[slot * SYMBOL_SIZE + HIGH];
    }
    addresses.sort();
    const sorted = new Array<number>(size);
    for (let index = size - 1, next = NOT_FOUND; index >= 0; index--) {
      const slot = this.find(halves[2 * index + LOW_HALF], halves[2 * index + HIGH_HALF]);
      symbols[slot * SYMBOL_SIZE + NEXT] = next;
      sorted[index] = next = slot;
    }
    this.tree.load(sorted, sorted, false);
    this.hints = new Int32Array(HINT_COUNT).fill(NOT_FOUND);
  }
}
