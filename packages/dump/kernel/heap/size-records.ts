// Tells the host when a site allocates a larger block than ever, as appending to a string does. Each
// power of two has a record of its own, so that a site's larger blocks do not hide it.
import { take } from '../shared/pool';
import { sizeRose } from './host';
import { Sites } from './sites';

export const LEAST_RECORD_SIZE: f64 = 128;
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

export class SizeRecords {
  @inline static add(index: u32, size: f64, exponent: u32, now: f64): void {
    const site = Sites.evidenceOf(index);
    if (site.sizeRecords === 0) {
      if (++site.largeBlocks < FEWEST_BLOCKS) return;
      site.sizeRecords = take(CLASSES * offsetof<SizeRecord>());
    }
    const place = site.sizeRecords + min(exponent, CLASSES - 1) * offsetof<SizeRecord>();
    const record = changetype<SizeRecord>(place);
    if (size <= record.size) return;
    record.size = size;
    if (now < record.nextReport) return;
    record.nextReport = now * REPORT_SPACING;
    sizeRose(index, size, now);
  }
}
