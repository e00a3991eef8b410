import { outcome, WINDOW } from './layout';

const CONTINUATION_BITS: u64 = 0x8080808080808080;

/** ULEB128, eight bytes at a time and with no branch on the length. */
export class Uleb {
  /** The length of the number at an address. */
  @inline static length(at: usize): u32 {
    const endMarks = ~load<u64>(at) & CONTINUATION_BITS;
    return endMarks !== 0 ? (<u32>(ctz(endMarks) + 1)) >> 3 : Uleb.longLength(at);
  }

  @inline static value(at: usize): u64 {
    const word = load<u64>(at);
    const endMarks = ~word & CONTINUATION_BITS;
    let bits = word & (endMarks ^ (endMarks - 1));
    bits = (bits & 0x007f007f007f007f) | ((bits & 0x7f007f007f007f00) >> 1);
    bits = (bits & 0x00003fff00003fff) | ((bits & 0x3fff00003fff0000) >> 2);
    bits = (bits & 0x0fffffff) | ((bits >> 32) << 28);
    return endMarks !== 0 ? bits : bits | Uleb.topByte(at);
  }

  /** A line. LuaJIT's are 32-bit, so the rest is dropped. */
  @inline static line(at: usize): u32 {
    return Uleb.isShort(at) ? <u32>Uleb.shortValue(at) : <u32>Uleb.value(at);
  }

  /** A count of bytes. */
  @inline static size(at: usize): f64 {
    return Uleb.isShort(at) ? <f64>Uleb.shortValue(at) : <f64>Uleb.value(at);
  }

  /** Whether a number has one or two bytes, as nearly all lines and sizes do. */
  @inline static isShort(at: usize): bool {
    return (load<u16>(at) & 0x8080) !== 0x8080;
  }

  @inline static shortValue(at: usize): i32 {
    const first = <i32>load<i8>(at);
    return (first & 0x7f) | (((<i32>load<u8>(at, 1)) << 7) & (first >> 7));
  }

  static longLength(at: usize): u32 {
    if (load<u8>(at, 8) < 0x80) return 9;
    if (load<u8>(at, 9) > 1 && !outcome.hasLongNumber) {
      outcome.hasLongNumber = 1;
      outcome.position = <u32>(at + 10 - WINDOW);
    }
    return 10;
  }

  static topByte(at: usize): u64 {
    const ninth = <u64>load<u8>(at, 8);
    return ((ninth & 0x7f) << 56) | (ninth < 0x80 ? 0 : (<u64>load<u8>(at, 9)) << 63);
  }
}
