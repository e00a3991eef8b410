// Cuts the recording into equal slices, for ranges. When there are too many, each two become one.
import { giveBack, take } from '../shared/pool';
import { LiveHeap } from './live-heap';
import { Site, Sites } from './sites';
import { Tallies, Tally } from './tallies';

const MOST_SLICES: u32 = 512;
/** With many sites the slices are fewer, so that the tallies stay near this many. */
const MOST_TALLIES: u32 = 1 << 17;
const FEWEST_SLICES: u32 = 16;

let length: f64 = Infinity;
let current: u32 = 0;

function joinPairs(): void {
  const count = Tallies.count;
  const mapBytes = <usize>(4 << (32 - clz(count)));
  const newIndices = take(mapBytes);
  for (let index: u32 = 0; index < count; index++) Sites.at(Tallies.at(index).site).tallySlice = 0;
  Tallies.count = 0;
  for (let index: u32 = 0; index < count; index++) {
    const tally = Tallies.at(index);
    const site = Sites.at(tally.site);
    tally.savePeak();
    tally.slice >>= 1;
    if (site.tallySlice === tally.slice + 1) {
      Tallies.at(site.tally).absorb(tally);
    } else {
      site.tallySlice = tally.slice + 1;
      site.tally = Tallies.count++;
      memory.copy(
        changetype<usize>(Tallies.at(site.tally)),
        changetype<usize>(tally),
        offsetof<Tally>(),
      );
    }
    store<u32>(newIndices + 4 * index, site.tally);
  }
  LiveHeap.renumberTallies(newIndices);
  giveBack(newIndices, mapBytes);
  length *= 2;
}

export class Slices {
  /** The time when the current slice ends. */
  static end: f64 = Infinity;

  /** The index of a site's tally for the current slice. */
  @inline static tallyOf(site: Site, index: u32): u32 {
    if (site.tallySlice !== current + 1) {
      site.tallySlice = current + 1;
      site.tally = Tallies.add(index, current);
    }
    return site.tally;
  }

  static mustJoin(time: f64): bool {
    return time >= length * (Tallies.count > MOST_TALLIES ? FEWEST_SLICES : MOST_SLICES);
  }

  static moveTo(time: f64): void {
    while (Slices.mustJoin(time)) joinPairs();
    current = <u32>(time / length);
    Slices.end = length * (current + 1);
  }
}

/** Without this call the recording is one slice. */
export function startSlices(firstLength: f64): void {
  Slices.end = length = firstLength;
}

export function sliceLength(): f64 {
  return length;
}
