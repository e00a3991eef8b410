import { FunctionCourse, ScanStep } from './course';

const END: i32 = -1;

/**
 * Counts the samples that each function has in a step. Rows share the tails of their lists, so each
 * link is visited once for the step, and not once for each row.
 */
@final
export class StepCounter {
  /** The columns of `FunctionLists`. */
  readonly first: StaticArray<i32>;
  readonly next: StaticArray<i32>;
  readonly functionOf: StaticArray<i32>;
  /** Null for a function that is not followed. */
  readonly courses: StaticArray<FunctionCourse | null>;

  /** The step's links, each after its next, and their samples. */
  private readonly reached: StaticArray<i32>;
  private reachedCount: i32 = 0;
  private readonly isReached: StaticArray<bool>;
  private readonly samplesOfLink: StaticArray<f64>;
  /** The step's functions, and their samples. */
  private readonly present: StaticArray<i32>;
  private readonly hits: StaticArray<f64>;

  constructor(rows: i32, links: i32, functions: i32) {
    this.first = new StaticArray<i32>(rows);
    this.next = new StaticArray<i32>(links);
    this.functionOf = new StaticArray<i32>(links);
    this.courses = new StaticArray<FunctionCourse | null>(functions);
    this.reached = new StaticArray<i32>(links);
    this.isReached = new StaticArray<bool>(links);
    this.samplesOfLink = new StaticArray<f64>(links);
    this.present = new StaticArray<i32>(functions + 1);
    this.hits = new StaticArray<f64>(functions);
  }

  /** Leaves in each list only the functions that are followed, and each only once. */
  narrow(): void {
    const standIn = this.reached;
    // A link's next is a caller, and so comes before it.
    for (let link = 0; link < this.next.length; link++) {
      const next = this.next[link] === END ? END : standIn[this.next[link]];
      const current = this.functionOf[link];
      this.next[link] = next;
      standIn[link] = this.courses[current] && !this.has(next, current) ? link : next;
    }
    for (let row = 0; row < this.first.length; row++) {
      if (this.first[row] !== END) this.first[row] = standIn[this.first[row]];
    }
  }

  @inline add(row: i32, samples: f64): void {
    const first = this.first[row];
    if (first === END) return;
    this.samplesOfLink[first] += samples;
    const reached = this.reached;
    const start = this.reachedCount;
    let end = start;
    for (let link = first; link !== END && !this.isReached[link]; link = this.next[link]) {
      this.isReached[link] = true;
      reached[end++] = link;
    }
    this.reachedCount = end;
    for (let low = start, high = end - 1; low < high; low++, high--) {
      const link = reached[low];
      reached[low] = reached[high];
      reached[high] = link;
    }
  }

  /** Gives each function's samples to its course, and starts again. */
  endStep(step: ScanStep): void {
    const hits = this.hits;
    let presentCount = 0;
    for (let at = this.reachedCount - 1; at >= 0; at--) {
      const link = this.reached[at];
      const samples = this.samplesOfLink[link];
      const current = this.functionOf[link];
      this.samplesOfLink[link] = 0;
      this.isReached[link] = false;
      if (this.next[link] !== END) this.samplesOfLink[this.next[link]] += samples;
      this.present[presentCount] = current;
      presentCount += <i32>(hits[current] === 0);
      hits[current] += samples;
    }
    this.reachedCount = 0;
    for (let at = 0; at < presentCount; at++) {
      const current = this.present[at];
      changetype<FunctionCourse>(this.courses[current]).add(hits[current], step);
      hits[current] = 0;
    }
  }

  private has(list: i32, wanted: i32): bool {
    let link = list;
    while (link !== END && this.functionOf[link] !== wanted) link = this.next[link];
    return link !== END;
  }
}
