// One pass over the samples finds, for every function at once, the windows in which it may have risen.
// It is Page's CUSUM test: a running log-likelihood ratio of a raised share against the overall one.
// kernel/bursts keeps the scores.
import { kernelMaker } from '@ljprof/base';
import { FEWEST_SAMPLES } from './judge';
import { ScanInput, KERNEL, type KernelExports, type KernelHost } from './kernel.generated';
import type { SampleStream, WindowTally, Window } from './sample-stream';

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
/** A step is half of the smallest burst, or more in a long recording. `refine` finds the exact ends. */
const LEAST_STEP = FEWEST_SAMPLES / 2;
const MOST_STEPS = 8000;

/** What a sample in the function, and one outside it, say for a share of `raised` against `usual`. */
export function scoresOf(raised: number, usual: number): { hit: number; miss: number } {
  return { hit: Math.log(raised / usual), miss: Math.log((1 - raised) / (1 - usual)) };
}

/** A window that the kernel found, with the sum of the squares of its hits in each block. */
type RisenWindow = Omit<Candidate, 'dispersion'> & { readonly squares: number };

let rises: RisenWindow[] = [];
let kernel: KernelExports | undefined;

function newKernel(): KernelExports {
  return kernelMaker<KernelExports, KernelHost>(KERNEL)({
    rose: (culprit, first, end, hits, samples, squares) =>
      void rises.push({ function: culprit, first, end, hits, samples, squares }),
  });
}

function addTests(kernel: KernelExports, whole: WindowTally, fewestHits: number): void {
  // Of functions that always run together, one will do.
  const companies = new Set<string>();
  whole.hits.forEach((hits, index) => {
    const share = hits / whole.samples;
    if (hits < fewestHits || share >= HIGHEST_SHARE) return;
    const company = `${hits} ${whole.company[index]}`;
    if (companies.has(company)) return;
    companies.add(company);
    for (const rise of RISES) {
      const raised = Math.min(HIGHEST_SHARE, (rise * share) / (1 + (rise - 1) * share));
      const { hit, miss } = scoresOf(raised, share);
      kernel.addTest(index, hit, miss);
      if (raised === HIGHEST_SHARE) break;
    }
  });
}

function follow(kernel: KernelExports, stream: SampleStream): void {
  const { lists, row, counts } = stream;
  const { buffer } = kernel.memory;
  const room = kernel.MOST_ENTRIES.value;
  new Int32Array(buffer, kernel.addressOf(ScanInput.First)).set(lists.first);
  new Int32Array(buffer, kernel.addressOf(ScanInput.Next)).set(lists.next);
  new Int32Array(buffer, kernel.addressOf(ScanInput.Function)).set(lists.function);
  kernel.narrowLists();

  const rowsIn = new Int32Array(buffer, kernel.addressOf(ScanInput.Row), room);
  const countsIn = new Float64Array(buffer, kernel.addressOf(ScanInput.Samples), room).fill(1);
  const step = Math.max(LEAST_STEP, Math.ceil(row.length / MOST_STEPS));
  for (let first = 0, end = 0; first < row.length; first = end) {
    end = stream.endOfMoment(Math.min(first + step, row.length) - 1);
    for (let at = first; at < end; at += room) {
      const next = Math.min(end, at + room);
      rowsIn.set(row.subarray(at, next));
      if (counts) countsIn.set(counts.subarray(at, next));
      kernel.countEntries(next - at);
    }
    kernel.endStep(end);
  }
}

export function scan(stream: SampleStream, whole: WindowTally, fewestHits: number): Candidate[] {
  const { first, next, functions } = stream.lists;
  const scanner = (kernel ??= newKernel());
  rises = [];
  scanner.start(first.length, next.length, functions.length);
  addTests(scanner, whole, fewestHits);
  follow(scanner, stream);
  const blockSquares = scanner.finish();
  return rises
    .sort((a, b) => a.function - b.function)
    .map(({ squares, ...rise }) => {
      const otherHits = whole.hits[rise.function] - rise.hits;
      const others = whole.samples - rise.samples;
      const share = otherHits / others;
      const otherSquares = scanner.squaresOf(rise.function) - squares;
      const variance = otherSquares - (share ** 2 * blockSquares * others) / whole.samples;
      return { ...rise, dispersion: variance / (otherHits * (1 - share)) || 1 };
    });
}
