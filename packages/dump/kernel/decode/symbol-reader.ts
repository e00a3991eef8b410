import { BATCH, BATCH_BYTES, outcome, WINDOW } from './layout';
import { Uleb } from './uleb';

const C_SYMBOL: u8 = 1;
/** The decoder judges whether a longer name is text. */
const LONGEST_NAME: u64 = 256;

/** A C symbol of the leading table. */
@unmanaged
export class TableSymbol {
  address: u64;
  /** From the start of the first symbol of the batch. */
  nameStart: u32;
  nameLength: u32;
}

/** Fills the batch with the C symbols that come next, up to one that is cut or odd, and counts them. */
export function readTableSymbols(position: u32, end: u32): u32 {
  const start = WINDOW + position;
  let at = start;
  let count: u32 = 0;
  outcome.hasLongNumber = 0;
  for (
    ;
    count < <u32>(BATCH_BYTES / offsetof<TableSymbol>()) && load<u8>(at) === C_SYMBOL;
    count++
  ) {
    const lengthAt = at + 1 + Uleb.length(at + 1);
    const length = Uleb.value(lengthAt);
    const name = lengthAt + Uleb.length(lengthAt);
    if (outcome.hasLongNumber || length > LONGEST_NAME) break;
    const next = name + <usize>length;
    if (next > WINDOW + end || load<u8>(next - 1) === 0) break;
    const symbol = changetype<TableSymbol>(BATCH + count * offsetof<TableSymbol>());
    symbol.address = Uleb.value(at + 1);
    symbol.nameStart = <u32>(name - start);
    symbol.nameLength = <u32>length;
    at = next;
  }
  outcome.position = <u32>(at - WINDOW);
  return count;
}
