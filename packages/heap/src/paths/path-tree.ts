import { hashOfText, PairIndex } from '@ljprof/base';
import type { FunctionDefinition } from '../stream/survey';

/**
 * - `globals`, `root`, `file` and `shared` start a path. A `root` is one that no program names, such as the registry.
 * - `element` is any key or value of a container, and `link` leads to a metatable or an environment.
 * - `code` is a function's bytecode with all its constants.
 * - `frame` is a function in which a thread stands.
 */
export type StepKind =
  | 'globals'
  | 'root'
  | 'file'
  | 'shared'
  | 'field'
  | 'element'
  | 'link'
  | 'code'
  | 'upvalue'
  | 'frame'
  | 'local';

export interface Step {
  readonly kind: StepKind;
  readonly text: string;
}

/** Where in the code a path's last step is. Paths that differ only in this are one path. */
export interface Whereabouts {
  readonly function?: FunctionDefinition;
  readonly line?: number;
}

export const EMPTY_PATH = 0;
/** Past either limit, objects stay on the path that they were reached from. */
const MOST_PATHS = 200_000;
const MOST_STEPS = 40;

/** The paths by which objects are held. Each is its parent and one more step, and has a higher number. */
export class PathTree {
  readonly parent = [-1];
  readonly depth = [0];
  /** An index into `steps`. */
  readonly step = [0];
  /** Orders paths by their text alone, so that two snapshots choose alike between equals. */
  readonly hash = [0];
  readonly whereabouts: (Whereabouts | undefined)[] = [undefined];
  readonly steps: Step[] = [{ kind: 'root', text: '' }];

  private readonly stepNumbers = new Map<string, number>();
  private readonly pairs = new PairIndex();
  private readonly pathOfPair: number[] = [];

  get size(): number {
    return this.parent.length;
  }

  stepNumber(kind: StepKind, text: string): number {
    const key = `${kind} ${text}`;
    if (!this.stepNumbers.has(key)) this.stepNumbers.set(key, this.steps.push({ kind, text }) - 1);
    return this.stepNumbers.get(key) as number;
  }

  lastStep(path: number): Step {
    return this.steps[this.step[path]];
  }

  extend(path: number, step: number, whereabouts?: Whereabouts): number {
    const known = this.pairs.find(path, step);
    if (known >= 0) return this.pathOfPair[known];
    const isFull = this.size >= MOST_PATHS || this.depth[path] >= MOST_STEPS;
    if (isFull && path !== EMPTY_PATH) return path;
    const extended = this.repetitionOf(path, step) ?? this.add(path, step, whereabouts);
    return (this.pathOfPair[this.pairs.intern(path, step)] = extended);
  }

  commonAncestor(first: number, second: number): number {
    while (first !== second) {
      if (first > second) first = this.parent[first];
      else second = this.parent[second];
    }
    return first;
  }

  /** A path that repeats its last two steps goes round a recursive structure, and is where it took them first. */
  private repetitionOf(path: number, step: number): number | undefined {
    for (let earlier = path; this.depth[earlier] > 1; earlier = this.parent[earlier])
      if (this.step[earlier] === step && this.step[this.parent[earlier]] === this.step[path])
        return earlier;
    return undefined;
  }

  private add(path: number, step: number, whereabouts?: Whereabouts): number {
    this.depth.push(this.depth[path] + 1);
    this.step.push(step);
    this.hash.push(Math.imul(this.hash[path], 31) ^ hashOfText(this.steps[step].text));
    this.whereabouts.push(whereabouts);
    return this.parent.push(path) - 1;
  }
}
