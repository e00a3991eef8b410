import { damaged } from './limits';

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
  readonly view: DataView;
  start: number;
  length: number;
}

export interface Pages {
  pageAt(position: number): Page;
}

const PAGE_SIZE = 16 * 1024;
const CACHED_PAGES = 128;

export function pageOver(bytes: Uint8Array, length = bytes.length): Page {
  return {
    bytes,
    view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length),
    start: 0,
    length,
  };
}

export function readExactly(source: ByteSource, into: Uint8Array, position: number): Uint8Array {
  if (source.read(into, position) < into.length) throw damaged('it shrank while it was read');
  return into;
}

/** Reads a file of any size through 2 MiB of buffers, which are refilled in turn. */
export function cachedPages(source: ByteSource): Pages {
  const ring: Page[] = [];
  const byStart = new Map<number, Page>();
  let reads = 0;

  function load(start: number): Page {
    const page = (ring[reads++ % CACHED_PAGES] ??= pageOver(new Uint8Array(PAGE_SIZE), 0));
    if (page.length > 0) byStart.delete(page.start);
    // It stays empty if the read fails.
    page.length = 0;
    page.start = start;
    page.length = readExactly(source, page.bytes.subarray(0, source.size - start), start).length;
    byStart.set(start, page);
    return page;
  }

  return {
    pageAt(position) {
      const start = position - (position % PAGE_SIZE);
      return byStart.get(start) ?? load(start);
    },
  };
}

export function loadedPages(bytes: Uint8Array): Pages {
  const page = pageOver(bytes);
  return { pageAt: () => page };
}
