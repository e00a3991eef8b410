import { IdIndex } from './id-index';

/** The agent gives out no id from here on. */
const FIRST_ID = 2 ** 31 - 2 ** 27;
export const MOST_SUCCESSORS = 16_000_000;

/** An id stands for an address. An object that is born where another was freed gets an id of its own. */
export class Successors {
  count = 0;
  private readonly latest = new Map<number, number>();
  /** Far quicker to ask than the map. */
  private readonly passed = new IdIndex();

  add(id: number): void {
    this.passed.add(id);
    this.latest.set(id, FIRST_ID + this.count++);
  }

  /** The object that has the stream's `id` now. */
  of(id: number): number {
    return this.count > 0 && id < FIRST_ID && this.passed.has(id)
      ? (this.latest.get(id) ?? id)
      : id;
  }
}
