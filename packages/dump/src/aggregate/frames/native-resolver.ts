import { NOT_FOUND, PairIndex } from '@ljprof/base';
import { type FrameTable, JIT_CODE_FRAME } from '@ljprof/profile';
import { addressOf } from '../../symtab/address';
import { JIT_CODE } from '../../symtab/native-symbols';
import type { Symtab } from '../../symtab/symtab';
import type { Naming } from './naming';
import { SlotCache } from './slot-cache';

/**
 * Turns C addresses into frames. There is one frame for each symbol, so that memory use grows with the
 * functions; only with `exactAddresses`, which a binary's line tables need, is there one for each
 * address.
 */
export class NativeResolver {
  private readonly frameOfSlot = new SlotCache();
  private unknownFrame = NOT_FOUND;
  private jitFrame?: number;

  private readonly addresses = new PairIndex();
  /** By an address's index, doubled, plus one for a return address; and its function's frame. */
  private readonly places = new PairIndex();
  private readonly frameOfPlace = new SlotCache();

  constructor(
    private readonly symtab: Symtab,
    private readonly table: FrameTable,
    private readonly naming: Naming,
    private readonly exactAddresses: boolean,
  ) {}

  forget(slot: number): void {
    this.frameOfSlot.forget(slot);
  }

  /** `nearest` is the slot of the symbol at or below the address, or `NOT_FOUND`. */
  frameAt(nearest: number, low: number, high: number, isReturnAddress: boolean): number {
    const slot = this.naming.takesNearestSymbol
      ? nearest
      : this.symtab.natives.ownerAmong(nearest, low, high);
    if (slot === JIT_CODE) return (this.jitFrame ??= this.table.intern(JIT_CODE_FRAME));
    const frame =
      slot === NOT_FOUND ? this.frameWithoutSymbol(low, high) : this.frameOfSymbol(slot);
    if (!this.exactAddresses) return frame;

    const place = this.places.intern(
      this.addresses.intern(low, high) * 2 + Number(isReturnAddress),
      frame,
    );
    const exact = this.frameOfPlace.get(place);
    if (exact !== NOT_FOUND) return exact;
    const address = addressOf(low, high);
    return this.frameOfPlace.set(
      place,
      this.table.add({ ...this.table.frames[frame], address, isReturnAddress }),
    );
  }

  frameOfSymbol(slot: number): number {
    const frame = this.frameOfSlot.get(slot);
    if (frame !== NOT_FOUND) return frame;
    const symbol = this.symtab.natives.symbolOf(slot);
    return this.frameOfSlot.set(
      slot,
      this.table.intern(this.naming.native(symbol, symbol.address)),
    );
  }

  private frameWithoutSymbol(low: number, high: number): number {
    if (this.unknownFrame !== NOT_FOUND) return this.unknownFrame;
    const frame = this.naming.native(undefined, addressOf(low, high));
    const index = this.table.intern(frame);
    // A naming that leaves the address out gives the same frame for all of them.
    if (frame.address === undefined) this.unknownFrame = index;
    return index;
  }
}
