import { NOT_FOUND, PairIndex, withRoom } from '@ljprof/base';
import { SlotCache } from './slot-cache';

/**
 * A number remembered for each line of an owner: a chunk or a function, counted from 0, or
 * `NOT_FOUND`. Generated code has one line for each, so that one is kept without a hash table.
 */
export class LineIndex {
  private firstLines = new Int32Array(1024);
  private readonly ofFirstLine = new SlotCache();
  private readonly others = new PairIndex();
  private readonly ofOther = new SlotCache();

  /** `NOT_FOUND` if nothing is remembered. */
  get(owner: number, line: number): number {
    const first = this.ofFirstLine.get(owner + 1);
    if (first === NOT_FOUND || this.firstLines[owner + 1] === line) return first;
    const other = this.others.find(owner, line);
    return other === NOT_FOUND ? NOT_FOUND : this.ofOther.get(other);
  }

  /** For a line that has no number yet. */
  add(owner: number, line: number, value: number): number {
    if (this.ofFirstLine.get(owner + 1) !== NOT_FOUND)
      return this.ofOther.set(this.others.intern(owner, line), value);
    this.firstLines = withRoom(this.firstLines, owner + 2);
    this.firstLines[owner + 1] = line;
    return this.ofFirstLine.set(owner + 1, value);
  }
}
