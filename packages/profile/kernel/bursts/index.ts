// The scan for bursts, in AssemblyScript. src/analysis/time/bursts/scan.ts is its TypeScript side.

import { FunctionCourse, ScanStep } from './course';
import { StepCounter } from './step-counter';

/** Dispersion is measured on blocks of this many samples. */
const BLOCK: f64 = 32;

/** How many entries `countEntries` takes at once. */
export const MOST_ENTRIES: i32 = 1024;
const ROWS = memory.data(4 * MOST_ENTRIES, 4);
const SAMPLES = memory.data(8 * MOST_ENTRIES, 8);

/** What the host fills: the lists before `narrowLists`, and some entries before `countEntries`. */
export const enum ScanInput {
  First,
  Next,
  Function,
  Row,
  Samples,
}

let counter = new StepCounter(0, 0, 0);
let step = new ScanStep();
let blockStart: f64 = 0;
let blockSquares: f64 = 0;

export function start(rows: i32, links: i32, functions: i32): void {
  heap.reset();
  counter = new StepCounter(rows, links, functions);
  step = new ScanStep();
  blockStart = blockSquares = 0;
}

export function addressOf(input: ScanInput): usize {
  if (input === ScanInput.First) return changetype<usize>(counter.first);
  if (input === ScanInput.Next) return changetype<usize>(counter.next);
  if (input === ScanInput.Function) return changetype<usize>(counter.functionOf);
  return input === ScanInput.Row ? ROWS : SAMPLES;
}

export function addTest(culprit: i32, hit: f64, miss: f64): void {
  if (!counter.courses[culprit]) counter.courses[culprit] = new FunctionCourse(culprit);
  changetype<FunctionCourse>(counter.courses[culprit]).addTest(hit, miss);
}

/** Call it after the last `addTest`. */
export function narrowLists(): void {
  counter.narrow();
}

/** Adds entries to the step, but for those with a negative row. */
export function countEntries(count: i32): void {
  for (let entry = 0; entry < count; entry++) {
    const row = load<i32>(ROWS + 4 * entry);
    const samples = load<f64>(SAMPLES + 8 * entry);
    if (row < 0 || samples === 0) continue;
    step.samplesAfter += samples;
    counter.add(row, samples);
  }
}

function endBlock(): void {
  blockSquares += (step.samplesAfter - blockStart) * (step.samplesAfter - blockStart);
  blockStart = step.samplesAfter;
  step.block++;
}

/** `end` is the entry after the step's last. */
export function endStep(end: i32): void {
  step.end = end;
  counter.endStep(step);
  if (step.samplesAfter - blockStart >= BLOCK) endBlock();
  step.first = end;
  step.samplesBefore = step.samplesAfter;
}

/** Returns the sum of the squares of the blocks' sizes. */
export function finish(): f64 {
  for (let culprit = 0; culprit < counter.courses.length; culprit++) {
    const course = counter.courses[culprit];
    if (course) course.finish();
  }
  endBlock();
  return blockSquares;
}

export function squaresOf(culprit: i32): f64 {
  return changetype<FunctionCourse>(counter.courses[culprit]).squares;
}
