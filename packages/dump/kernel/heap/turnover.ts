// A full ring or cache frees its old blocks as fast as it makes new ones. The old ones are from before
// the recording and have no site, so they are matched by their size.
import { Collector } from './collector';
import { integerOf } from './entry';

const SIZES: u32 = 1024;
/** A boxed pointer often has a finalizer, and is then freed one sweep later. */
const LARGEST_POINTER: f64 = 24;

/** For each size, the old blocks that were freed, and the new ones that survived. */
const FREED = memory.data(<i32>(SIZES * 4), 4);
const SURVIVED = memory.data(<i32>(SIZES * 4), 4);

/** Text varies in length, so sizes are rounded. The largest share places by their logarithm. */
function placeOf(size: f64): usize {
  if (size < <f64>(4 * SIZES)) return 4 * (integerOf(size) / 8);
  const logarithm = (<u32>(reinterpret<u64>(size) >> 49)) & (SIZES / 2 - 1);
  return 4 * (SIZES / 2 + logarithm);
}

export class Turnover {
  static frees: u32 = 0;

  /** The first sweep frees what was garbage already when the recording began. */
  @inline static oldBlockFreed(size: f64): void {
    if (Collector.sweeps < (size <= LARGEST_POINTER ? 3 : 2)) return;
    store<u32>(FREED + placeOf(size), load<u32>(FREED + placeOf(size)) + 1);
    Turnover.frees++;
  }

  @inline static survived(size: f64): void {
    store<u32>(SURVIVED + placeOf(size), load<u32>(SURVIVED + placeOf(size)) + 1);
  }

  /** How much of a survivor is made up for by old blocks of its size. `scale` evens out the times that the two were counted for. */
  static replacedBytes(size: f64, scale: f64): f64 {
    const place = placeOf(size);
    return (
      size * min(1, (scale * <f64>load<u32>(FREED + place)) / <f64>load<u32>(SURVIVED + place))
    );
  }
}
