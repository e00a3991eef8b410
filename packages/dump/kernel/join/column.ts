import { take } from '../shared/pool';

const LEAST_CAPACITY: i32 = 64;

/** Numbers in a row. New room is all 0, and its memory is not touched until it is used. */
@unmanaged
export class GrowingColumn<T> {
  start: usize;
  private capacity: i32;

  static make<T>(): GrowingColumn<T> {
    return changetype<GrowingColumn<T>>(take(offsetof<GrowingColumn<T>>()));
  }

  @inline makeRoom(length: i32): void {
    if (length > this.capacity) this.grow(length);
  }

  @inline @operator('[]') get(index: i32): T {
    assert(<u32>index < <u32>this.capacity);
    return load<T>(this.start + index * sizeof<T>());
  }

  @inline @operator('[]=') set(index: i32, value: T): void {
    assert(<u32>index < <u32>this.capacity);
    store<T>(this.start + index * sizeof<T>(), value);
  }

  private grow(length: i32): void {
    const capacity = max(LEAST_CAPACITY, 2 << (32 - clz(length - 1)));
    const larger = take(capacity * sizeof<T>());
    memory.copy(larger, this.start, this.capacity * sizeof<T>());
    this.start = larger;
    this.capacity = capacity;
  }
}
