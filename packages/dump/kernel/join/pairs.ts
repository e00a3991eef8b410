import { take, takeWritten } from '../shared/pool';
import { GrowingColumn } from './column';

const FIRST_BITS: u32 = 13;

/** Numbers distinct pairs of integers 0, 1, 2... in the order that they are first seen. */
@unmanaged
export class Pairs {
  size: i32;
  first: GrowingColumn<i32>;
  second: GrowingColumn<i32>;
  /** Each holds a pair's number plus one, or 0. */
  private cells: usize;
  private bits: u32;

  static make(): Pairs {
    const pairs = changetype<Pairs>(take(32));
    pairs.first = GrowingColumn.make<i32>();
    pairs.second = GrowingColumn.make<i32>();
    pairs.resize(FIRST_BITS);
    return pairs;
  }

  intern(first: i32, second: i32): i32 {
    const cell = this.cellFor(first, second);
    if (load<i32>(cell) !== 0) return load<i32>(cell) - 1;
    this.first[this.size] = first;
    this.second[this.size] = second;
    store<i32>(cell, ++this.size);
    if (this.size * 2 >= 1 << this.bits) this.resize(this.bits + (this.bits < 17 ? 2 : 1));
    return this.size - 1;
  }

  /** The cell that holds the pair, or the empty one where it belongs. */
  @inline private cellFor(first: i32, second: i32): usize {
    const mask = (1 << this.bits) - 1;
    let index = (<u32>((first ^ (second * 0x2c1b3c6d)) * 0x297a2d39)) >> (32 - this.bits);
    for (; ; index = (index + 1) & mask) {
      const pair = load<i32>(this.cells + 4 * index) - 1;
      if (pair < 0) break;
      if (this.first[pair] === first && this.second[pair] === second) break;
    }
    return this.cells + 4 * index;
  }

  private resize(bits: u32): void {
    this.bits = bits;
    this.cells = takeWritten(4 << bits);
    this.first.makeRoom(1 << (bits - 1));
    this.second.makeRoom(1 << (bits - 1));
    for (let pair = 0; pair < this.size; pair++)
      store<i32>(this.cellFor(this.first[pair], this.second[pair]), pair + 1);
  }
}
