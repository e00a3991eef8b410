import { withRoom } from '@ljprof/base';
import { labelNames, labelsOf, type RowLabels } from '../../model/columns';
import type { Frame, Metric, Profile, StackTable } from '../../model/profile';
import { RowBuilder } from '../../model/row-builder';
import { NO_STACK, StackBuilder } from '../../model/stack-builder';
import { DROPPED, type RowMap } from './reorder';

/** What a plan makes its new stacks with. */
export interface StackMaker {
  /** The stack that is `parent` and then `frame`. */
  child(parent: number, frame: number, line?: number): number;
  /** The stack that is `parent` and then the innermost location of the old `stack`, with `frame` in place of its own. */
  keep(parent: number, stack: number, frame?: number): number;
  /** The parent of a new stack. */
  parentOf(stack: number): number;
  /** The index of a frame that the plan brings. Those of one kind and name get one index. */
  frame(frame: Frame): number;
  /**
   * The new stack for an old one. With `under`, it hangs from that new stack; with `below`, one of
   * its old ancestors, only the frames inside that ancestor are taken.
   */
  copy(stack: number, under?: number, below?: number): number;
}

/** A part of a row of a CPU profile. */
export interface Share {
  readonly stack: number;
  /** A whole number. A row's shares must add up to its samples. */
  readonly samples: number;
  /** Those that differ from the row's. */
  readonly labels?: RowLabels;
}

export interface RestackPlan {
  /** The rows to keep, in their new order; by default all. */
  readonly rows?: Iterable<number>;
  /** The new stack for the old `stack`, whose parent became `caller`. By default it keeps its location. It must not call `copy`. */
  extend?(caller: number, stack: number, make: StackMaker): number;
  /** Where a row goes; by default to the copy of its stack. */
  place?(row: number, make: StackMaker): number | readonly Share[];
}

const NOT_COPIED = -2;

/** Puts the rows of one or more profiles on new stacks. Only the stacks that rows need are made. */
export class Restacker {
  readonly stacks = new StackBuilder();
  readonly rows: RowBuilder;
  private readonly ownFrames = new Map<string, number>();

  /** Frames that a plan brings are pushed to `frames`. */
  constructor(
    readonly frames: Frame[],
    metrics: readonly Metric[],
  ) {
    this.rows = new RowBuilder(metrics);
  }

  /** Returns where each row went. */
  add(profile: Profile, plan: RestackPlan): RowMap {
    const { rows } = profile;
    const names = labelNames(rows);
    const make = this.makerFor(profile.stacks, plan);
    const rowOf = new Int32Array(rows.stack.length).fill(DROPPED);
    const splits = new Map<number, { row: number; samples: number }[]>();
    for (const row of plan.rows ?? rows.stack.keys()) {
      const place = plan.place?.(row, make) ?? make.copy(rows.stack[row]);
      if (typeof place === 'number') {
        rowOf[row] = this.rows.copyRow(profile, row, place, names);
        continue;
      }
      const parts = place
        .filter(({ samples }) => samples > 0)
        .map(({ stack, samples, labels }) => {
          const part = this.rows.row(stack, { ...labelsOf(rows, row, names), ...labels });
          this.rows.add(part, 'samples', samples);
          return { row: part, samples };
        });
      if (parts.length === 1) rowOf[row] = parts[0].row;
      else splits.set(row, parts);
    }
    return { rowOf, splits };
  }

  finish(): Pick<Profile, 'frames' | 'stacks' | 'rows' | 'values'> {
    return { frames: this.frames, stacks: this.stacks.finish(), ...this.rows.finish() };
  }

  private makerFor({ parent, frame, line }: StackTable, plan: RestackPlan): StackMaker {
    const copies = new Int32Array(parent.length).fill(NOT_COPIED);
    let path = new Int32Array(64);
    const make: StackMaker = {
      child: (caller, index, at) => this.stacks.child(caller, index, at),
      keep: (caller, stack, index = frame[stack]) =>
        this.stacks.child(caller, index, line?.[stack]),
      parentOf: (stack) => this.stacks.parentOf(stack),
      frame: (own) => {
        const key = `${own.kind} ${own.name}`;
        if (!this.ownFrames.has(key)) this.ownFrames.set(key, this.frames.push(own) - 1);
        return this.ownFrames.get(key) as number;
      },
      copy: (stack, under = NO_STACK, below = NO_STACK) => {
        const isPlain = under === NO_STACK && below === NO_STACK;
        let length = 0;
        let at = stack;
        for (; at !== below && !(isPlain && copies[at] !== NOT_COPIED); at = parent[at]) {
          path = withRoom(path, length + 1);
          path[length++] = at;
        }
        let copy = at === below ? under : copies[at];
        while (length > 0) {
          const next = path[--length];
          copy = plan.extend ? plan.extend(copy, next, make) : make.keep(copy, next);
          if (isPlain) copies[next] = copy;
        }
        return copy;
      },
    };
    return make;
  }
}
