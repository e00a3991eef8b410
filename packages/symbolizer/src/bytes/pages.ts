import { damaged } from './limits';
import { RecentCache } from './recent-cache';

/** A file, as the symbolizer sees it. */
export interface ByteSource {
  /** Printable, for messages. */
  readonly name: string;
  readonly size: number;
  /** Returns the number of bytes read, which is less than `into` holds only at the file's end. */
  read(into: Uint8Array, position: number): number;
}

/** `length` bytes from position `start`. A cache may refill a page, so readers check both. */
export interface Page {
  readonly bytes: Uint8Array;
  start: number;
  length: number;
}

export interface Pages {
  pageAt(position: number): Page;
}

const PAGE_SIZE = 16 * 1024;
const CACHED_PAGES = 256;

export function readExactly(source: ByteSource, into: Uint8Array, position: number): Uint8Array {
  if (source.read(into, position) < into.length) throw damaged('it shrank while it was read');
  return into;
}

/** Reads a file of any size through 4 MiB of buffers, which are reused. */
export function cachedPages(source: ByteSource): Pages {
  const cache = new RecentCache<Page>(CACHED_PAGES, (start, dropped) => {
    const page = dropped ?? { bytes: new Uint8Array(PAGE_SIZE), start, length: 0 };
    const length = Math.min(PAGE_SIZE, source.size - start);
    // It stays empty if the read fails.
    page.length = 0;
    readExactly(source, page.bytes.subarray(0, length), start);
    page.start = start;
    page.length = length;
    return page;
  });
  return { pageAt: (position) => cache.get(position - (position % PAGE_SIZE)) };
}

export function loadedPages(bytes: Uint8Array): Pages {
  const page = { bytes, start: 0, length: bytes.length };
  return { pageAt: () => page };
}
