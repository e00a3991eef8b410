// A string that is appended to for ever leaves no survivor: each copy dies young. What shows is that
// its site allocates a slightly larger block, again and again. Times are in bytes allocated.

interface SizeAt {
  readonly size: number;
  readonly time: number;
}

export interface Rise {
  readonly first: SizeAt;
  readonly last: SizeAt;
  /** Whether it rose much less in the second half of its time than in the first. */
  readonly slows: boolean;
}

/** Sizes that vary by chance set about ln(n) records, nearly all of them early. */
const FEWEST_RECORDS = 10;
const FEWEST_LATE_RECORDS = 5;
/** A rise must go on into this last share of the recording, and last for at least the next. */
const LAST_SHARE = 0.15;
const LEAST_SHARE = 0.05;
const LEAST_GAIN = 256;
/** Where the string is most of what is allocated, its size is the clock's square root: that gives 0.41. */
const STEADY_LATE_GAIN = 1 / 3;
/** The text of a cache that has filled gains less than this. */
const LEAST_LATE_GAIN = 1 / 8;
const ENDS_TO_TRY = 4;

/** The records that lead up to one, each smaller than the next and more than half of it. */
function chainTo(records: readonly SizeAt[], end: number): SizeAt[] {
  const chain = [records[end]];
  for (let at = end - 1; at >= 0; at--) {
    const { size } = chain[chain.length - 1];
    if (records[at].size < size && 2 * records[at].size > size) chain.push(records[at]);
  }
  return chain.reverse();
}

function riseOf(chain: readonly SizeAt[], now: number): Rise | undefined {
  const [first, last] = [chain[0], chain[chain.length - 1]];
  const late = chain.filter(({ time }) => time >= (first.time + last.time) / 2);
  const middle = chain[Math.max(0, chain.length - late.length - 1)];
  const lateGain = (last.size - late[0].size) / (middle.size - first.size);
  const goesOn =
    chain.length >= FEWEST_RECORDS &&
    late.length >= FEWEST_LATE_RECORDS &&
    lateGain >= LEAST_LATE_GAIN;
  const isLong =
    last.time - first.time >= LEAST_SHARE * now && last.size - first.size >= LEAST_GAIN;
  return goesOn && isLong ? { first, last, slows: lateGain < STEADY_LATE_GAIN } : undefined;
}

/** Takes the kernel's reports of record sizes. */
export class RisingSizes {
  private readonly records = new Map<number, SizeAt[]>();

  add(site: number, size: number, time: number): void {
    const records = this.records.get(site);
    if (records) records.push({ size, time });
    else this.records.set(site, [{ size, time }]);
  }

  /** The sites whose blocks were still getting larger at the end. */
  *rises(now: number): Iterable<[site: number, rise: Rise]> {
    for (const [site, records] of this.records) {
      for (let end = records.length - 1; end >= Math.max(0, records.length - ENDS_TO_TRY); end--) {
        const rise =
          records[end].time >= (1 - LAST_SHARE) * now && riseOf(chainTo(records, end), now);
        if (!rise) continue;
        yield [site, rise];
        break;
      }
    }
  }
}
