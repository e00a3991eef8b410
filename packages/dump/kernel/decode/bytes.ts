// These read 16 or 64 bytes at a time, and so up to 70 past their range. Every range has that much after it.

import { TAPE, WINDOW } from './layout';

/** `ljs`. */
const SYMTAB_MAGIC: u32 = 0x736a6c;

export class Bytes {
  @inline static areSame(a: usize, b: usize, length: u32): bool {
    let at: u32 = 0;
    for (; at + 16 < length; at += 16) {
      if (v128.any_true(differences(a + at, b + at))) return false;
    }
    const unequal = i8x16.bitmask(i8x16.ne(v128.load(a + at), v128.load(b + at)));
    return (unequal & ((1 << (length - at)) - 1)) === 0;
  }
}

function differences(a: usize, b: usize): v128 {
  return v128.xor(v128.load(a), v128.load(b));
}

export function matchesTape(tapeStart: u32, position: u32, length: u32): bool {
  let tape = TAPE + tapeStart;
  let at = WINDOW + position;
  const end = at + length;
  for (; at + 64 < end; at += 64, tape += 64) {
    const first = v128.or(differences(tape, at), differences(tape + 16, at + 16));
    const second = v128.or(differences(tape + 32, at + 32), differences(tape + 48, at + 48));
    if (v128.any_true(v128.or(first, second))) return false;
  }
  return Bytes.areSame(tape, at, <u32>(end - at));
}

/** Marks where the second and the sixth byte are those of a symbol table's prologue. */
function likePrologue(at: usize, j: v128): v128 {
  return i8x16.eq(v128.or(v128.xor(v128.load(at, 1), j), v128.load(at, 5)), i8x16.splat(0));
}

/** The position of the next `ljs` that may have the rest of a prologue after it, or `end`. */
export function findSymtabMagic(from: u32, end: u32): u32 {
  // V8 would make a constant anew in each turn of the loop.
  const j = i8x16.splat(<i8>(0x6a | (end >> 31)));
  for (let block = WINDOW + from; block < WINDOW + end; block += 64) {
    const first = v128.or(likePrologue(block, j), likePrologue(block + 16, j));
    const second = v128.or(likePrologue(block + 32, j), likePrologue(block + 48, j));
    if (!v128.any_true(v128.or(first, second))) continue;
    for (let at = block; at < block + 64; at++) {
      if (load<u32>(at) << 8 === SYMTAB_MAGIC << 8) return min(end, <u32>(at - WINDOW));
    }
  }
  return end;
}
