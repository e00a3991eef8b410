// These read 16 bytes at a time, and so up to 15 past their range. Every range has that much after it.

import { TAPE, WINDOW } from './layout';

export class Bytes {
  @inline static areSame(a: usize, b: usize, length: u32): bool {
    let at: u32 = 0;
    for (; at + 16 < length; at += 16) {
      if (v128.any_true(v128.xor(v128.load(a + at), v128.load(b + at)))) return false;
    }
    const differences = i8x16.bitmask(i8x16.ne(v128.load(a + at), v128.load(b + at)));
    return (differences & ((1 << (length - at)) - 1)) === 0;
  }
}

export function matchesTape(tapeStart: u32, position: u32, length: u32): bool {
  return Bytes.areSame(TAPE + tapeStart, WINDOW + position, length);
}

/** The position of the next `ljs`, or `end`. */
export function findSymtabMagic(from: u32, end: u32): u32 {
  for (let at = from; at < end; at += 16) {
    const l = i8x16.eq(v128.load(WINDOW + at), i8x16.splat(0x6c));
    const j = i8x16.eq(v128.load(WINDOW + at, 1), i8x16.splat(0x6a));
    const s = i8x16.eq(v128.load(WINDOW + at, 2), i8x16.splat(0x73));
    const found = v128.and(v128.and(l, j), s);
    if (v128.any_true(found)) return min(end, at + <u32>ctz(i8x16.bitmask(found)));
  }
  return end;
}
