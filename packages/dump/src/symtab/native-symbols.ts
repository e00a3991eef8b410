import { NOT_FOUND, printableBytes } from '@ljprof/base';
import { addressOf } from './address';
import { AddressTree } from './address-tree';
import { UNCHANGED } from './lua-functions';
import { NameColumn, type NameRanges } from './name-column';

export interface NativeSymbol {
  readonly address: bigint;
  readonly name: string;
}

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

/**
 * C symbols, by address. They have no size, so an address belongs to the nearest
 * one at or below it, unless that is too far. Of several names at one address, the last stands.
 */
export class NativeSymbols {
  readonly names = new NameColumn();
  /** Whether some symbols of the leading table were lost to damage. */
  hasLostSome = false;
  private vmSlot?: number;
  private readonly addresses = new AddressTree();

  get size(): number {
    return this.addresses.size;
  }

  /** As `define`, for the leading table, which is put in order only once. */
  append(low: number, high: number, source: DataView, start: number, length: number): void {
    this.names.set(this.addresses.append(low, high), source, start, length);
  }

  appendAll(low: Int32Array, high: Int32Array, names: NameRanges): void {
    this.names.setAll(this.addresses.appendAll(low, high), names);
  }

  /** The name is a range of `source`. Returns the slot whose meaning changed, or `UNCHANGED`. */
  define(low: number, high: number, source: DataView, start: number, length: number): number {
    let slot = this.find(low, high);
    if (slot === NOT_FOUND) slot = this.addresses.insert(low, high);
    else if (this.names.equals(slot, source, start, length)) return UNCHANGED;
    this.names.set(slot, source, start, length);
    return slot;
  }

  /** The slot of the symbol that starts at an address, or `NOT_FOUND`. */
  find(low: number, high: number): number {
    return this.addresses.find(low, high);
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
    return this.addresses.floor(low, high);
  }

  /** Takes an address's `floor`, and returns it if the address lies in that function; otherwise `JIT_CODE` or `NOT_FOUND`. */
  ownerAmong(nearest: number, low: number, high: number): number {
    const distance = nearest === NOT_FOUND ? Infinity : this.distanceFrom(nearest, low, high);
    if (distance <= FINI_REACH || (nearest !== NOT_FOUND && distance <= this.reachOf(nearest)))
      return nearest;
    if (this.size === 0 || distance <= LONGEST_REACH) return NOT_FOUND;
    const next = this.addresses.above(low, high);
    // A module's first functions may have no symbol.
    if (next !== NOT_FOUND && -this.distanceFrom(next, low, high) <= LONGEST_REACH)
      return NOT_FOUND;
    this.vmSlot ??= Math.max(...VM_SYMBOLS.map((name) => this.slotOfName(name)));
    const isNearVm =
      this.vmSlot !== NOT_FOUND && Math.abs(this.distanceFrom(this.vmSlot, low, high)) < JUMP_RANGE;
    return isNearVm && (high !== 0 || low >>> 0 >= LOWEST_CODE) ? JIT_CODE : NOT_FOUND;
  }

  /**
   * The slot that an address belongs to, as `ownerAmong` gives it. It also writes the halves of the
   * first and the last address of a range that holds the address and has the same owner.
   */
  ownerWithRange(low: number, high: number, range: Int32Array, at: number): number {
    const { addresses } = this;
    const slot = addresses.floor(low, high);
    const next = addresses.above(low, high);
    const reachesNext =
      slot !== NOT_FOUND &&
      next !== NOT_FOUND &&
      this.distanceFrom(slot, addresses.low[next], addresses.high[next]) <= this.reachOf(slot);
    range[at] = reachesNext ? addresses.low[slot] : low;
    range[at + 1] = reachesNext ? addresses.high[slot] : high;
    range[at + 2] = reachesNext ? addresses.low[next] - 1 : low;
    range[at + 3] = reachesNext ? addresses.high[next] - Number(addresses.low[next] === 0) : high;
    return reachesNext ? slot : this.ownerAmong(slot, low, high);
  }

  startsAt(slot: number, low: number, high: number): boolean {
    return this.addresses.compare(slot, low, high) === 0;
  }

  nameOf(slot: number): string {
    return printableBytes(this.names.get(slot));
  }

  symbolOf(slot: number): NativeSymbol {
    const { low, high } = this.addresses;
    return { address: addressOf(low[slot], high[slot]), name: this.nameOf(slot) };
  }

  has(name: string): boolean {
    return this.slotOfName(name) !== NOT_FOUND;
  }

  *inAddressOrder(): Iterable<NativeSymbol> {
    for (const slot of this.addresses.inOrder()) yield this.symbolOf(slot);
  }

  private slotOfName(name: string): number {
    const bytes = new TextEncoder().encode(name);
    const { low, high } = this.addresses;
    let slot = NOT_FOUND;
    // A later symbol at the same address may have taken a slot's place.
    do slot = this.names.indexOf(bytes, slot + 1);
    while (slot !== NOT_FOUND && this.find(low[slot], high[slot]) !== slot);
    return slot;
  }

  private distanceFrom(slot: number, low: number, high: number): number {
    const { addresses } = this;
    return (
      ((high >>> 0) - (addresses.high[slot] >>> 0)) * 2 ** 32 +
      ((low >>> 0) - (addresses.low[slot] >>> 0))
    );
  }

  private reachOf(slot: number): number {
    return this.names.equals(slot, FINI, 0, FINI.byteLength) ? FINI_REACH : LONGEST_REACH;
  }
}
