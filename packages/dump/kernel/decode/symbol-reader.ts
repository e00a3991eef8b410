import { BATCH, BATCH_BYTES, outcome, WINDOW } from './layout';
import { Uleb } from './uleb';

/** The header in the leading table. From a stream, only C symbols are read here. */
const LUA_SYMBOL: u8 = 0;
/** The decoder judges whether a longer name is text. */
const LONGEST_NAME: u64 = 256;

/** The batch holds a column of each, with a 32-bit integer for each symbol. */
export const enum SymbolColumn {
  Low,
  High,
  NameStart,
  NameLength,
  /** A Lua function's first line. */
  Line,
  Count,
}

const MOST_SYMBOLS = <u32>BATCH_BYTES / 4 / SymbolColumn.Count;

export function symbolColumnAt(column: SymbolColumn): usize {
  return BATCH + <usize>column * 4 * MOST_SYMBOLS;
}

/**
 * Fills the batch with the symbols that come next and have one header, up to one that
 * is cut or odd, and counts them. The names' starts count from `origin` at `position`.
 */
export function readSymbols(position: u32, end: u32, origin: u32): u32 {
  const start = WINDOW + position;
  const header = load<u8>(start);
  let at = start;
  let count: u32 = 0;
  outcome.hasLongNumber = 0;
  for (; count < MOST_SYMBOLS && load<u8>(at) === header; count++) {
    const lengthAt = at + 1 + Uleb.length(at + 1);
    const length = Uleb.value(lengthAt);
    const name = lengthAt + Uleb.length(lengthAt);
    if (length > LONGEST_NAME) break;
    let next = name + <usize>length;
    if (next > WINDOW + end || load<u8>(next - 1) === 0) break;
    if (header === LUA_SYMBOL) {
      store<u32>(symbolColumnAt(SymbolColumn.Line) + 4 * count, Uleb.line(next));
      next += Uleb.length(next);
    }
    if (outcome.hasLongNumber || next > WINDOW + end) break;
    const address = Uleb.value(at + 1);
    store<u32>(symbolColumnAt(SymbolColumn.Low) + 4 * count, <u32>address);
    store<u32>(symbolColumnAt(SymbolColumn.High) + 4 * count, <u32>(address >> 32));
    store<u32>(symbolColumnAt(SymbolColumn.NameStart) + 4 * count, origin + <u32>(name - start));
    store<u32>(symbolColumnAt(SymbolColumn.NameLength) + 4 * count, <u32>length);
    at = next;
  }
  outcome.position = <u32>(at - WINDOW);
  return count;
}
