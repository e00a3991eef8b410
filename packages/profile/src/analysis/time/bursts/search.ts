import type { Frame } from '../../../model/profile';
import { isTarantoolLua } from '../../groups/modules';
import {
  type HitCount,
  countOf,
  evidenceNeededIn,
  evidenceOf,
  FEWEST_SAMPLES,
  isBurst,
  less,
} from './judge';
import { refine } from './refine';
import { overlapOf, type SampleStream, type WindowTally, type Window } from './sample-stream';
import { type Candidate, scan } from './scan';

export interface Finding extends Window {
  readonly function: number;
  readonly evidence: number;
}

/** Functions that have this much of the best one's evidence explain a window as well. */
const AS_GOOD = 0.9;

/** The user can do most about their own Lua. */
function rankOf(frame: Frame): number {
  if (frame.kind === 'lua') return isTarantoolLua(frame) ? 1 : 0;
  return frame.kind === 'native' ? 3 : 2;
}

/** Never quite 0 or 1, which no sample to the contrary could outweigh. */
const smoothed = ({ hits, samples }: HitCount): number => (hits + 0.5) / (samples + 1);

/** One round of the search. It finds bursts that do not overlap, the strongest first. */
export class BurstSearch {
  private readonly found: Finding[] = [];
  /** What lies outside every burst found so far, which is where shares are usual. */
  private calm: WindowTally;
  private readonly needed: number;

  constructor(
    private readonly stream: SampleStream,
    private readonly isBrief: (window: Window) => boolean,
  ) {
    this.calm = stream.tally({ first: 0, end: stream.row.length });
    this.needed = evidenceNeededIn(this.calm);
  }

  run(most: number): Finding[] {
    const ranked = scan(this.stream, this.calm, FEWEST_SAMPLES)
      .map((candidate) => ({ candidate, evidence: evidenceOf(candidate, this.around(candidate)) }))
      .filter(({ evidence }) => evidence > this.needed)
      .sort((a, b) => b.evidence - a.evidence);
    for (const { candidate } of ranked) {
      if (this.found.length === most) break;
      if (this.found.some((found) => overlapOf(found, candidate) > 0)) continue;
      const isReal = isBurst(candidate, this.around(candidate), this.needed, candidate.dispersion);
      if (isReal && this.isBrief(candidate)) this.accept(candidate);
    }
    return this.found;
  }

  private around(candidate: Candidate): HitCount {
    return less(countOf(this.calm, candidate.function), candidate);
  }

  private accept(candidate: Candidate): void {
    const { stream, calm } = this;
    const shares = { raised: smoothed(candidate), usual: smoothed(this.around(candidate)) };
    const refined = refine(stream, candidate.function, candidate, shares, this.roomOf(candidate));
    const { first, end } = this.isBrief(refined) ? refined : candidate;
    const inside = stream.tally({ first, end });
    this.calm = {
      ...calm,
      samples: calm.samples - inside.samples,
      hits: calm.hits.map((hits, index) => hits - inside.hits[index]),
    };
    this.found.push({ first, end, ...this.culpritOf(inside, candidate.function) });
  }

  /** As far as the bursts on either side. */
  private roomOf({ first, end }: Window): Window {
    const before = this.found.map((found) => found.end).filter((edge) => edge <= first);
    const after = this.found.map((found) => found.first).filter((edge) => edge >= end);
    return { first: Math.max(0, ...before), end: Math.min(this.stream.row.length, ...after) };
  }

  /** A function's callers and callees rise with it. Of those that rose as clearly, the innermost. */
  private culpritOf(inside: WindowTally, best: number): Pick<Finding, 'function' | 'evidence'> {
    const { functions } = this.stream.lists;
    const evidenceFor = (index: number): number =>
      evidenceOf(countOf(inside, index), countOf(this.calm, index));
    const height = (index: number): number => inside.heights[index] / inside.hits[index];
    const evidence = evidenceFor(best);
    const [culprit = best] = Array.from(functions.keys())
      .filter((index) => evidenceFor(index) > AS_GOOD * evidence)
      .sort((a, b) => rankOf(functions[a]) - rankOf(functions[b]) || height(a) - height(b));
    return { function: culprit, evidence };
  }
}
