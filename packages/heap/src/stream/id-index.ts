import { withRoom } from '@ljprof/base';

const PAGE_BITS = 16;
const PAGES = 2 ** (31 - PAGE_BITS);
/** Each word of 32 bits is followed by the count of all the bits before it. */
const PAGE_WORDS = (2 << PAGE_BITS) / 32;

function bitCount(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** Numbers the ids of a snapshot from 1, with no gaps. Ids are dense within a page, so it is a bitmap with ranks. */
export class IdIndex {
  size = 0;
  /** Page 0 of the words stays empty, and stands for every page that has no id. */
  private readonly pageStarts = new Int32Array(PAGES);
  private words = new Int32Array(PAGE_WORDS);
  private length = PAGE_WORDS;

  add(id: number): void {
    if (this.pageStarts[id >> PAGE_BITS] === 0) {
      this.pageStarts[id >> PAGE_BITS] = this.length;
      this.words = withRoom(this.words, (this.length += PAGE_WORDS));
    }
    const at = this.wordOf(id);
    if ((this.words[at] & (1 << id)) === 0) this.size++;
    this.words[at] |= 1 << id;
  }

  has(id: number): boolean {
    return (this.words[this.wordOf(id)] & (1 << id)) !== 0;
  }

  /** Call it once all have been added. */
  rank(): void {
    for (let at = 0, before = 1; at < this.length; at += 2) {
      this.words[at + 1] = before;
      before += bitCount(this.words[at]);
    }
  }

  /** The id's number, or -1. */
  find(id: number): number {
    const at = this.wordOf(id);
    const word = this.words[at];
    return word & (1 << id) ? this.words[at + 1] + bitCount(word & ~(-1 << id)) : -1;
  }

  private wordOf(id: number): number {
    return this.pageStarts[id >> PAGE_BITS] + (((id & 0xffff) >> 5) << 1);
  }
}
