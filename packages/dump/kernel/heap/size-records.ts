// Tells the host when a site allocates a larger block than ever, as appending to a string does. Each
// power of two has a record of its own, so that a site's larger blocks do not hide it.
import { take } from '../shared/pool';
import { sizeRose } from './host';
import { Sites } from './sites';

const LEAST_RECORD_SIZE: f64 = 128;
/** A site with fewer such blocks gets no records. */
const FEWEST_BLOCKS: u32 = 4;
const CLASSES: u32 = 32;
/** The next report comes when the recording is this much longer, at the earliest. */
const REPORT_SPACING: f64 = 1 + 1.0 / 128;

@unmanaged
class SizeRecord {
  size: f64;
  nextReport: f64;
}

/** The power of two that a size is at most. A float's exponent, after a step down, is that of the one below. */
export function exponentOf(size: f64): u32 {
  return size > 1 ? <u32>((reinterpret<u64>(size) - 1) >> 52) - 1022 : 0;
}

export class SizeRecords {
  /** Returns whether the site's later blocks of that size can go unmentioned. */
  static offer(index: u32, size: f64, now: f64): bool {
    if (size < LEAST_RECORD_SIZE) return true;
    const site = Sites.evidenceOf(index);
    if (site.sizeRecords === 0) {
      if (++site.largeBlocks < FEWEST_BLOCKS) return false;
      site.sizeRecords = take(CLASSES * offsetof<SizeRecord>());
    }
    const place = site.sizeRecords + min(exponentOf(size), CLASSES - 1) * offsetof<SizeRecord>();
    const record = changetype<SizeRecord>(place);
    if (size <= record.size) return true;
    record.size = size;
    if (now < record.nextReport) return true;
    record.nextReport = now * REPORT_SPACING;
    sizeRose(index, size, now);
    return true;
  }
}
