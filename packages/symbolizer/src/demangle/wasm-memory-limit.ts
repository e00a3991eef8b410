const HEADER_SIZE = 8;
const MEMORY_SECTION = 5;
/**
 * Shared memory grows without detaching its buffer. The first detached buffer in a process makes
 * V8 drop all the optimized code that uses typed arrays.
 */
const SHARED_WITH_MAXIMUM = 3;

/**
 * A WebAssembly module whose memory cannot grow past `pages` of 64 KiB, so that it traps instead.
 * The demangler sets no limit, and a host cannot: unpatched, a name of 230 bytes took it 3 s and
 * 514 MiB, and each 10 bytes more double that.
 * The module has one memory, and both its first size and `pages` are below 128.
 */
export function withMemoryLimit(wasm: Uint8Array, pages: number): Uint8Array<ArrayBuffer> {
  let start = HEADER_SIZE;
  for (;;) {
    let end = start + 1;
    let size = 0;
    for (let shift = 0, more = true; more; shift += 7) {
      size |= (wasm[end] & 0x7f) << shift;
      more = wasm[end++] >= 0x80;
    }
    if (wasm[start] === MEMORY_SECTION || end >= wasm.length) {
      const firstPages = wasm[end + 2];
      const section = [MEMORY_SECTION, 4, 1, SHARED_WITH_MAXIMUM, firstPages, pages];
      const rest = wasm.subarray(end + size);
      const limited = new Uint8Array(start + section.length + rest.length);
      limited.set(wasm.subarray(0, start));
      limited.set(section, start);
      limited.set(rest, start + section.length);
      return limited;
    }
    start = end + size;
  }
}
