import { BATCH_SIZE, Field, type HeapEvents, HeapEventType } from '@ljprof/parser';

const LOW = 0;
const HIGH = 1;
/** The next block of the bucket, or of the free list. */
const NEXT = 2;
const SITE = 3;
const INTEGER_FIELDS = 4;
/** These two are doubles, which follow the integers and are counted in doubles. */
const SIZE = 2;
const BIRTH = 3;

/** Block 0 is never used, so that fresh buckets are empty. */
const NO_BLOCK = 0;
const FREED = -1;

const PAGE_BITS = 15;
const PAGE_MASK = (1 << PAGE_BITS) - 1;
/** Up to this many buckets stay in the processor's caches, and there is nothing to fetch ahead. */
const CACHED_BUCKETS = 1 << 19;

/**
 * The live blocks, by address: a chained hash table in typed arrays. Blocks lie in pages that are
 * added one at a time and never move, so growing copies nothing but the buckets. A freed block's
 * place is the next to be used, while it is still in the processor's cache.
 */
export class LiveHeap {
  count = 0;
  /** What `remove` last removed. */
  removedSite = 0;
  removedSize = 0;
  removedBirth = 0;

  private buckets = new Int32Array(1 << 12);
  private readonly integerPages: Int32Array[] = [];
  private readonly doublePages: Float64Array[] = [];
  /** The size of a block's record, in integers. */
  private readonly stride: number;
  private readonly fetched = new Int32Array(BATCH_SIZE);
  private firstFree = NO_BLOCK;
  private firstUnused = NO_BLOCK + 1;

  constructor(private readonly keepsBirths: boolean) {
    this.stride = INTEGER_FIELDS + (keepsBirths ? 4 : 2);
    this.addPage();
  }

  get outgrowsCache(): boolean {
    return this.buckets.length > CACHED_BUCKETS;
  }

  /**
   * Reads the buckets and blocks that a batch is about to use. These reads do not wait for each
   * other, so the processor overlaps their cache misses, as it cannot when it follows one event.
   */
  fetchAhead({ count, fields }: HeapEvents): void {
    const { buckets, fetched, integerPages, stride } = this;
    for (let event = 0, at = 0; event < count; event++, at += Field.Count) {
      const low =
        at + (fields[at + Field.Header] & HeapEventType.Free ? Field.OldLow : Field.NewLow);
      fetched[event] = buckets[this.bucketOf(fields[low], fields[low + 1])];
    }
    for (let depth = 0; depth < 2; depth++) {
      for (let event = 0; event < count; event++) {
        const block = fetched[event];
        fetched[event] = integerPages[block >> PAGE_BITS][(block & PAGE_MASK) * stride + NEXT];
      }
    }
  }

  /** Returns whether a block was live at the address. */
  remove(low: number, high: number): boolean {
    const { integerPages, stride } = this;
    const bucket = this.bucketOf(low, high);
    let previous = NO_BLOCK;
    for (let block = this.buckets[bucket]; block !== NO_BLOCK;) {
      const page = integerPages[block >> PAGE_BITS];
      const at = (block & PAGE_MASK) * stride;
      const next = page[at + NEXT];
      if (page[at + LOW] === low && page[at + HIGH] === high) {
        if (previous === NO_BLOCK) this.buckets[bucket] = next;
        else integerPages[previous >> PAGE_BITS][(previous & PAGE_MASK) * stride + NEXT] = next;
        const doubles = this.doublePages[block >> PAGE_BITS];
        this.removedSite = page[at + SITE];
        this.removedSize = doubles[(at >> 1) + SIZE];
        if (this.keepsBirths) this.removedBirth = doubles[(at >> 1) + BIRTH];
        page[at + SITE] = FREED;
        page[at + NEXT] = this.firstFree;
        this.firstFree = block;
        this.count--;
        return true;
      }
      previous = block;
      block = next;
    }
    return false;
  }

  /** No block may be live at the address. */
  add(low: number, high: number, site: number, size: number, birth: number): void {
    if (this.firstFree === NO_BLOCK) this.extend();
    const block = this.firstFree;
    const page = this.integerPages[block >> PAGE_BITS];
    const doubles = this.doublePages[block >> PAGE_BITS];
    const at = (block & PAGE_MASK) * this.stride;
    const bucket = this.bucketOf(low, high);
    this.firstFree = page[at + NEXT];
    page[at + LOW] = low;
    page[at + HIGH] = high;
    page[at + NEXT] = this.buckets[bucket];
    page[at + SITE] = site;
    doubles[(at >> 1) + SIZE] = size;
    if (this.keepsBirths) doubles[(at >> 1) + BIRTH] = birth;
    this.buckets[bucket] = block;
    this.count++;
  }

  /** For a heap that keeps births. */
  forEach(visit: (site: number, size: number, birth: number) => void): void {
    for (let block = NO_BLOCK + 1; block < this.firstUnused; block++) {
      const at = (block & PAGE_MASK) * this.stride;
      const site = this.integerPages[block >> PAGE_BITS][at + SITE];
      const doubles = this.doublePages[block >> PAGE_BITS];
      if (site !== FREED) visit(site, doubles[(at >> 1) + SIZE], doubles[(at >> 1) + BIRTH]);
    }
  }

  /** Each 4 KiB of addresses has a run of buckets, so neighbouring blocks have neighbouring buckets. */
  private bucketOf(low: number, high: number): number {
    const region = Math.imul((low >>> 12) ^ Math.imul(high ^ (low << 29), 0x85ebca6b), 0x9e3779b1);
    return ((region ^ (region >>> 16)) + ((low >>> 4) & 0xff)) & (this.buckets.length - 1);
  }

  /** Puts one more block on the free list, which is empty: every block so far is live. */
  private extend(): void {
    if (this.firstUnused >= this.buckets.length) this.growBuckets();
    if (this.firstUnused >> PAGE_BITS === this.integerPages.length) this.addPage();
    this.firstFree = this.firstUnused++;
  }

  private addPage(): void {
    const page = new Int32Array(this.stride << PAGE_BITS);
    this.integerPages.push(page);
    this.doublePages.push(new Float64Array(page.buffer));
  }

  private growBuckets(): void {
    const { length } = this.buckets;
    const buckets = (this.buckets = new Int32Array(length * (length < 1 << 22 ? 4 : 2)));
    for (let block = NO_BLOCK + 1; block < this.firstUnused; block++) {
      const page = this.integerPages[block >> PAGE_BITS];
      const at = (block & PAGE_MASK) * this.stride;
      const bucket = this.bucketOf(page[at + LOW], page[at + HIGH]);
      page[at + NEXT] = buckets[bucket];
      buckets[bucket] = block;
    }
  }
}
