import { withRoom } from '@ljprof/base';
import type { Order } from './profile';

/** Over two hours of a busy process at 4 ms a sample. */
const MOST_ORDER_ENTRIES = 2_000_000;
/** An entry of a slice takes five times a sample's room, so their limit is this many times lower. */
const SLICED_DIVISOR = 2;
const FIRST_ROOM = 4096;
/** Few, large steps leave little garbage, and room that is not written costs nothing. */
const GROWTH = 8;

/**
 * Keeps the order of CPU samples. Past the limit it keeps only how many of each key fall in each
 * slice of the recording, and the slices double whenever it is full again.
 */
export class OrderRecorder {
  private key = new Int32Array(FIRST_ROOM);
  /** These two stay empty for as long as the entries are the samples, one by one. */
  private position = new Float64Array(0);
  private count = new Float64Array(0);
  private size = 0;
  private samples = 0;
  private resolution = 0;
  /** The first entry of the last slice, and the position where that ends. */
  private sliceStart = 0;
  private sliceEnd = -Infinity;
  /** Plus one, so that 0 means none. */
  private lastEntryOfKey = new Int32Array(0);

  constructor(private limit = MOST_ORDER_ENTRIES) {}

  /**
   * `key` is a small number that stands for a row. Positions must not fall; by default a position
   * is the number of samples so far.
   */
  add(key: number, position = this.samples, count = 1): void {
    if (this.size === this.key.length || this.size === this.limit) this.makeRoom();
    this.writeColumns();
    this.samples += count;
    if (this.resolution === 0) this.append(key, position, count);
    else this.addToSlice(key, position, count);
  }

  /** As `add` for each key, with its defaults. */
  addSamples(keys: Int32Array): void {
    const exact = this.count.length > 0 ? 0 : Math.min(keys.length, this.limit - this.size);
    if (exact > 0) {
      const size = this.size + exact;
      if (size > this.key.length)
        this.key = withRoom(this.key, Math.min(size * GROWTH, this.limit));
      this.key.set(keys.subarray(0, exact), this.size);
      this.samples = this.size = size;
    }
    for (let at = exact; at < keys.length; at++) this.add(keys[at]);
  }

  /** By default the axis is that of the samples. The recorder is of no use afterwards. */
  finish(rowOfKey: (key: number) => number, clock?: { readonly length: number }): Order {
    const { size, resolution } = this;
    // A copy lets go of the spare room, but a large one would double the peak of memory.
    const used = size < this.limit / GROWTH ? 'slice' : 'subarray';
    const row = this.key[used](0, size);
    for (let entry = 0; entry < size; entry++) row[entry] = rowOfKey(row[entry]);
    const length = clock?.length ?? this.samples;
    return {
      axis: clock ? 'clock' : 'samples',
      length,
      from: 0,
      to: length,
      resolution,
      row,
      ...(this.count.length > 0 && {
        position: this.position[used](0, size),
        values: { samples: this.count[used](0, size) },
      }),
    };
  }

  private writeColumns(): void {
    if (this.count.length > 0) return;
    this.count = new Float64Array(this.key.length).fill(1, 0, this.size);
    this.position = new Float64Array(this.key.length);
    for (let entry = 0; entry < this.size; entry++) this.position[entry] = entry;
  }

  private append(key: number, position: number, count: number): void {
    this.key[this.size] = key;
    this.position[this.size] = position;
    this.count[this.size++] = count;
  }

  private addToSlice(key: number, position: number, count: number): void {
    if (position >= this.sliceEnd) {
      this.sliceStart = this.size;
      this.sliceEnd = (Math.floor(position / this.resolution) + 1) * this.resolution;
    }
    if (key >= this.lastEntryOfKey.length)
      this.lastEntryOfKey = withRoom(this.lastEntryOfKey, key + 1);
    const entry = this.lastEntryOfKey[key] - 1;
    if (entry >= this.sliceStart) {
      this.count[entry] += count;
    } else {
      this.append(key, this.sliceEnd - this.resolution, count);
      this.lastEntryOfKey[key] = this.size;
    }
  }

  private makeRoom(): void {
    if (this.size === this.limit) this.coarsen();
    const room = Math.min(this.size * GROWTH, this.limit);
    this.key = withRoom(this.key, room);
    if (this.count.length === 0) return;
    this.position = withRoom(this.position, room);
    this.count = withRoom(this.count, room);
  }

  private coarsen(): void {
    if (this.resolution === 0) this.limit /= SLICED_DIVISOR;
    const { size, key, position, count } = this;
    const hasColumns = count.length > 0;
    this.resolution = this.resolutionFor(this.limit / 2);
    if (!hasColumns) {
      this.key = new Int32Array(this.limit);
      this.position = new Float64Array(this.limit);
      this.count = new Float64Array(this.limit);
    }
    this.size = 0;
    this.sliceEnd = -Infinity;
    this.lastEntryOfKey.fill(0);
    for (let entry = 0; entry < size; entry++)
      this.addToSlice(
        key[entry],
        hasColumns ? position[entry] : entry,
        hasColumns ? count[entry] : 1,
      );
    // One slice has an entry for each row, which the profile itself has to hold too.
    while (this.size > this.limit / 2) this.limit *= 2;
  }

  /** The finest that leaves at most that many entries, or else the finest that leaves the fewest. */
  private resolutionFor(most: number): number {
    const { size, key, position } = this;
    const unit = this.resolution || 1;
    // An entry joins the last of its key once the slices have doubled past every bit in which theirs differ.
    const joinedAtDoubling = new Int32Array(33);
    let lastSliceOfKey = new Int32Array(0);
    for (let entry = 0; entry < size; entry++) {
      const slice = position.length > 0 ? Math.floor(position[entry] / unit) : entry;
      lastSliceOfKey = withRoom(lastSliceOfKey, key[entry] + 1);
      const last = lastSliceOfKey[key[entry]] - 1;
      if (last >= 0) joinedAtDoubling[32 - Math.clz32(slice ^ last)]++;
      lastSliceOfKey[key[entry]] = slice + 1;
    }
    const lastUseful = joinedAtDoubling.findLastIndex((joined) => joined > 0);
    let left = size - joinedAtDoubling[0];
    let doublings = 0;
    do left -= joinedAtDoubling[++doublings];
    while (left > most && doublings < lastUseful);
    return unit * 2 ** doublings;
  }
}
