import { MASKS, outcome, WINDOW } from './layout';

const CONTINUATION_BITS: u64 = 0x8080808080808080;

/** ULEB128, eight bytes at a time and with no branch on the length. */
export class Uleb {
  /** The length of the number at an address. */
  @inline static length(at: usize): u32 {
    const endMarks = ~load<u64>(at) & CONTINUATION_BITS;
    return endMarks !== 0 ? (<u32>(ctz(endMarks) + 1)) >> 3 : Uleb.longLength(at);
  }

  @inline static value(at: usize): u64 {
    const bits = Uleb.joinDigits(Uleb.digits(at));
    return Uleb.fitsWord(at) ? bits : bits | Uleb.topByte(at);
  }

  /** The value of a number whose length is known, and is at most eight. */
  @inline static valueOfLength(at: usize, length: usize): u64 {
    return Uleb.joinDigits(load<u64>(at) & load<u64>(MASKS - length) & ~CONTINUATION_BITS);
  }

  /** Whether a number has at most eight bytes, as every real address does. */
  @inline static fitsWord(at: usize): bool {
    return (~load<u64>(at) & CONTINUATION_BITS) !== 0;
  }

  /** The seven bits of each of a number's first eight bytes, still apart. That is enough to tell numbers apart. */
  @inline static digits(at: usize): u64 {
    const word = load<u64>(at);
    const endMarks = ~word & CONTINUATION_BITS;
    return word & (endMarks ^ (endMarks - 1)) & ~CONTINUATION_BITS;
  }

  @inline static joinDigits(digits: u64): u64 {
    let bits = digits - ((digits & 0x7f007f007f007f00) >> 1);
    bits -= 3 * ((bits & 0x3fff00003fff0000) >> 2);
    return (bits & 0x0fffffff) | ((bits >> 32) << 28);
  }

  static digitsOf(value: u64): u64 {
    let digits: u64 = 0;
    for (let digit: u64 = 0; digit < 8; digit++)
      digits |= ((value >> (7 * digit)) & 0x7f) << (8 * digit);
    return digits;
  }

  /** A bit for each of the next 32 bytes that ends a number. */
  @inline static endsIn32(at: usize): u32 {
    return ~(i8x16.bitmask(v128.load(at)) | (i8x16.bitmask(v128.load(at, 16)) << 16));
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
    Uleb.longLength(at);
    const ninth = <u64>load<u8>(at, 8);
    return ((ninth & 0x7f) << 56) | (ninth < 0x80 ? 0 : (<u64>load<u8>(at, 9)) << 63);
  }
}
