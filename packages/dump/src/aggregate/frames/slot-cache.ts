import { NOT_FOUND, withRoom } from '@ljprof/base';

/** A number remembered for each slot, until the slot changes its meaning. */
export class SlotCache {
  /** Each value plus one, so that new room means "nothing remembered". */
  private values = new Int32Array(1024);

  /** `NOT_FOUND` if nothing is remembered. */
  get(slot: number): number {
    return slot < this.values.length ? this.values[slot] - 1 : NOT_FOUND;
  }

  set(slot: number, value: number): number {
    if (slot >= this.values.length) this.values = withRoom(this.values, slot + 1);
    this.values[slot] = value + 1;
    return value;
  }

  forget(slot: number): void {
    if (slot < this.values.length) this.values[slot] = 0;
  }
}
