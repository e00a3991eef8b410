import { rose } from './host';

/** Well below what a burst needs, as the rise that was tested is seldom the true one. */
const WORTH_A_LOOK: f64 = 9;
/** A window is over once the score has fallen from its peak by this much, and by a quarter. */
const FALL: f64 = 20;
const MOST_TESTS: i32 = 3;

/** Some entries that are scored together. */
@final
export class ScanStep {
  first: i32 = 0;
  end: i32 = 0;
  samplesBefore: f64 = 0;
  samplesAfter: f64 = 0;
  block: i32 = 0;
}

/** What a function has had up to a point of the pass. */
@final
class Mark {
  entry: i32 = 0;
  samples: f64 = 0;
  hits: f64 = 0;
  squares: f64 = 0;

  @inline set(entry: i32, samples: f64, course: FunctionCourse): void {
    this.entry = entry;
    this.samples = samples;
    this.hits = course.hits;
    this.squares = course.squares;
  }
}

@final
class RiseTest {
  score: f64 = 0;
  peak: f64 = 0;
  start: Mark = new Mark();
  end: Mark = new Mark();

  constructor(
    readonly hit: f64,
    readonly miss: f64,
  ) {}
}

/** One function's way through the pass. */
@final
export class FunctionCourse {
  hits: f64 = 0;
  /** The sum of the squares of its hits in each block. */
  squares: f64 = 0;
  /** The samples of all functions, up to the end of its latest step. */
  private samples: f64 = 0;
  private block: i32 = -1;
  private hitsInBlock: f64 = 0;
  private readonly tests: StaticArray<RiseTest> = new StaticArray<RiseTest>(MOST_TESTS);
  private testCount: i32 = 0;

  constructor(private readonly culprit: i32) {}

  /** `hit` and `miss` are what a sample in the function, and one outside it, add to the score. */
  addTest(hit: f64, miss: f64): void {
    this.tests[this.testCount++] = new RiseTest(hit, miss);
  }

  @inline add(hits: f64, step: ScanStep): void {
    for (let at = 0; at < this.testCount; at++) {
      const test = this.tests[at];
      test.score += (step.samplesBefore - this.samples) * test.miss;
      const fall = test.peak - test.score;
      if (test.score <= 0 || (fall > FALL && fall > test.peak * 0.25)) {
        this.close(test);
        test.start.set(step.first, step.samplesBefore, this);
      }
    }

    const earlier = select<f64>(this.hitsInBlock, 0, this.block === step.block);
    this.block = step.block;
    this.squares += hits * (hits + 2 * earlier);
    this.hitsInBlock = earlier + hits;
    this.hits += hits;
    this.samples = step.samplesAfter;

    for (let at = 0; at < this.testCount; at++) {
      const test = this.tests[at];
      test.score += (step.samplesAfter - step.samplesBefore) * test.miss;
      test.score += hits * (test.hit - test.miss);
      if (test.score <= test.peak) continue;
      test.peak = test.score;
      test.end.set(step.end, step.samplesAfter, this);
    }
  }

  finish(): void {
    for (let at = 0; at < this.testCount; at++) this.close(this.tests[at]);
  }

  @inline private close(test: RiseTest): void {
    if (test.peak >= WORTH_A_LOOK) this.report(test.start, test.end);
    test.score = test.peak = 0;
  }

  private report(start: Mark, end: Mark): void {
    const hits = end.hits - start.hits;
    const samples = end.samples - start.samples;
    rose(this.culprit, start.entry, end.entry, hits, samples, end.squares - start.squares);
  }
}
