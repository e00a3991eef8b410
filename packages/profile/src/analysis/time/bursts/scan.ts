// One pass over the samples finds, for every function at once, the windows in which it may have risen.
// It is Page's CUSUM test: a running log-likelihood ratio of a raised share against the overall one.
import { END, type FunctionLists, narrowed } from './function-lists';
import { FEWEST_SAMPLES } from './judge';
import type { SampleStream, Tally, Window } from './sample-stream';

export interface Candidate extends Window {
  readonly function: number;
  /** The function's samples in the window. */
  readonly hits: number;
  /** All the samples in the window. */
  readonly samples: number;
  /** How many times more the function varies outside the window than independent samples would. */
  readonly dispersion: number;
}

/** Each function is tested for its odds rising by each of these: a long mild rise, down to a short sharp one. */
const RISES = [3, 30, 3000];
const HIGHEST_SHARE = 0.95;
/** Well below what a burst needs, as the rise that was tested is seldom the true one. */
const WORTH_A_LOOK = 9;
/** A window is over once the score has fallen from its peak by this much, and by a quarter. */
const FALL = 20;
/** Dispersion is measured on blocks of this many samples. */
const BLOCK = 32;
/** A step is half of the smallest burst, or more in a long recording. `refine` finds the exact ends. */
const LEAST_STEP = FEWEST_SAMPLES / 2;
const MOST_STEPS = 8000;

/** What a sample in the function, and one outside it, say for a share of `raised` against `usual`. */
export function scoresOf(raised: number, usual: number): { hit: number; miss: number } {
  return { hit: Math.log(raised / usual), miss: Math.log((1 - raised) / (1 - usual)) };
}

/** What a function has had up to a point of the pass. */
class Mark {
  entry = 0;
  samples = 0;
  hits = 0;
  /** The sum of the squares of its hits in each block. */
  squares = 0;

  set(entry: number, samples: number, { hits, squares }: Course): void {
    this.entry = entry;
    this.samples = samples;
    this.hits = hits;
    this.squares = squares;
  }
}

class RiseTest {
  score = 0;
  peak = 0;
  start = new Mark();
  end = new Mark();

  constructor(
    readonly hit: number,
    readonly miss: number,
  ) {}
}

/** One function's way through the pass. */
class Course {
  hits = 0;
  squares = 0;
  readonly windows: { start: Mark; end: Mark }[] = [];
  private readonly tests: RiseTest[] = [];
  /** The samples of all functions, up to the end of its latest moment. */
  private samples = 0;
  private block = -1;
  private hitsInBlock = 0;

  constructor(share: number) {
    for (const rise of RISES) {
      const raised = Math.min(HIGHEST_SHARE, (rise * share) / (1 + (rise - 1) * share));
      const { hit, miss } = scoresOf(raised, share);
      this.tests.push(new RiseTest(hit, miss));
      if (raised === HIGHEST_SHARE) break;
    }
  }

  add(hits: number, moment: Moment): void {
    const { tests } = this;
    if (this.samples !== moment.samplesAfter) this.enter(moment);
    if (this.block !== moment.block) this.hitsInBlock = 0;
    this.block = moment.block;
    this.squares += hits * (hits + 2 * this.hitsInBlock);
    this.hitsInBlock += hits;
    this.hits += hits;
    for (let index = 0; index < tests.length; index++) {
      const test = tests[index];
      test.score += hits * (test.hit - test.miss);
      if (test.score <= test.peak) continue;
      test.peak = test.score;
      test.end.set(moment.end, moment.samplesAfter, this);
    }
  }

  finish(): void {
    for (const test of this.tests) this.close(test);
  }

  /** Counts all of a moment's samples as misses, for `add` to make up for. */
  private enter(moment: Moment): void {
    const { tests } = this;
    for (let index = 0; index < tests.length; index++) {
      const test = tests[index];
      test.score += (moment.samplesBefore - this.samples) * test.miss;
      if (test.score <= 0 || test.peak - test.score > Math.max(FALL, test.peak / 4)) {
        this.close(test);
        test.start.set(moment.first, moment.samplesBefore, this);
      }
      test.score += (moment.samplesAfter - moment.samplesBefore) * test.miss;
    }
    this.samples = moment.samplesAfter;
  }

  private close(test: RiseTest): void {
    if (test.peak >= WORTH_A_LOOK) {
      this.windows.push({ start: test.start, end: test.end });
      test.start = new Mark();
      test.end = new Mark();
    }
    test.score = test.peak = 0;
  }
}

class Moment {
  first = 0;
  end = 0;
  samplesBefore = 0;
  samplesAfter = 0;
  block = 0;
}

/** Counts the samples that each function has in a moment. */
class MomentCounter {
  readonly hits: Float64Array;
  /** The first `size` are the functions that have any. */
  readonly present: Int32Array;
  size = 0;
  /** All 0 between moments. */
  private readonly ofRow: Float64Array;
  /** For each function, the entry that last counted for it, since a list may have it twice. */
  private readonly lastEntry: Int32Array;

  constructor(
    private readonly stream: SampleStream,
    private readonly lists: FunctionLists,
  ) {
    this.hits = new Float64Array(lists.functions.length);
    this.present = new Int32Array(lists.functions.length);
    this.lastEntry = new Int32Array(lists.functions.length).fill(END);
    this.ofRow = new Float64Array(lists.first.length);
  }

  /** Returns the samples of all. */
  count(moment: Window): number {
    const { hits, present, lastEntry, ofRow } = this;
    const { first, next, function: functionOf } = this.lists;
    const { samples } = this.stream;
    const { row } = this.stream.order;
    for (let at = 0; at < this.size; at++) hits[present[at]] = 0;
    for (let entry = moment.first; entry < moment.end; entry++) ofRow[row[entry]] += samples[entry];
    let size = 0;
    let sum = 0;
    for (let entry = moment.first; entry < moment.end; entry++) {
      const count = ofRow[row[entry]];
      if (count === 0) continue;
      ofRow[row[entry]] = 0;
      sum += count;
      for (let link = first[row[entry]]; link !== END; link = next[link]) {
        const current = functionOf[link];
        if (lastEntry[current] === entry) continue;
        lastEntry[current] = entry;
        if (hits[current] === 0) present[size++] = current;
        hits[current] += count;
      }
    }
    this.size = size;
    return sum;
  }
}

/** Returns the sum of the squares of the blocks' sizes. */
function follow(stream: SampleStream, courses: readonly (Course | undefined)[]): number {
  const isFollowed = Uint8Array.from(courses, (course) => Number(course !== undefined));
  const counter = new MomentCounter(stream, narrowed(stream.lists, isFollowed));
  const entries = stream.samples.length;
  const step = Math.max(LEAST_STEP, Math.ceil(entries / MOST_STEPS));
  const moment = new Moment();
  let blockStart = 0;
  let squares = 0;
  while (moment.end < entries) {
    moment.first = moment.end;
    moment.end = stream.endOfMoment(Math.min(moment.first + step, entries) - 1);
    moment.samplesBefore = moment.samplesAfter;
    moment.samplesAfter += counter.count(moment);
    for (let at = 0; at < counter.size; at++) {
      const current = counter.present[at];
      courses[current]?.add(counter.hits[current], moment);
    }
    if (moment.samplesAfter - blockStart >= BLOCK || moment.end === entries) {
      squares += (moment.samplesAfter - blockStart) ** 2;
      blockStart = moment.samplesAfter;
      moment.block++;
    }
  }
  return squares;
}

export function scan(stream: SampleStream, whole: Tally, fewestHits: number): Candidate[] {
  // Of functions that always run together, one will do.
  const companies = new Set<string>();
  const courses = Array.from(whole.hits, (hits, index) => {
    const [share, company] = [hits / whole.samples, `${hits} ${whole.company[index]}`];
    if (hits < fewestHits || share >= HIGHEST_SHARE || companies.has(company)) return undefined;
    companies.add(company);
    return new Course(share);
  });
  const blockSquares = follow(stream, courses);
  return courses.flatMap((course, index) => {
    course?.finish();
    return (course?.windows ?? []).map(({ start, end }): Candidate => {
      const [hits, samples] = [end.hits - start.hits, end.samples - start.samples];
      const [otherHits, others] = [whole.hits[index] - hits, whole.samples - samples];
      const share = otherHits / others;
      const squares = (course as Course).squares - (end.squares - start.squares);
      const variance = squares - (share ** 2 * blockSquares * others) / whole.samples;
      const dispersion = variance / (otherHits * (1 - share)) || 1;
      return { function: index, first: start.entry, end: end.entry, hits, samples, dispersion };
    });
  });
}
