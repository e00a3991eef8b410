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

  /** A count of bytes. */
  @inline static size(at: usize): f64 {
    const value = Uleb.value(at);
    // A signed conversion is one instruction, and an unsigned one is many.
    return <i64>value >= 0 ? <f64>(<i64>value) : <f64>value;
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
