import { LjprofError, VM_STATES, type Warning } from '@ljprof/base';
import type { DumpInfo } from '../model/dump-info';
import { compareText } from '../model/functions';
import { metricsOf } from '../model/metrics';
import type { Frame, Metric, Profile, ProfileKind, StackTable } from '../model/profile';
import { RowBuilder } from '../model/row-builder';
import { NO_STACK, StackBuilder } from '../model/stack-builder';

/** A frame's fields that mean something only in the process that was recorded. */
const RUN_SPECIFIC: ReadonlySet<string> = new Set<keyof Frame>([
  'address',
  'isReturnAddress',
  'traceNumbers',
]);

/** The rest of a frame as JSON, spelled the same whoever made the frame. */
function lastingPart(frame: Frame): string {
  const fields = Object.keys(frame).filter((field) => !RUN_SPECIFIC.has(field));
  return JSON.stringify(frame, ['name', ...fields.sort()]);
}

function sortedBy<T>(items: Iterable<T>, keyOf: (item: T) => string): T[] {
  return Array.from(items, (item) => ({ item, key: keyOf(item) }))
    .sort((a, b) => compareText(a.key, b.key))
    .map(({ item }) => item);
}

/** Renumbers stacks by depth, then parent, then frame, which leaves no trace of their arrival. */
function sortStacks(stacks: StackTable, frameRank: Int32Array): [StackTable, Int32Array] {
  const depth = new Int32Array(stacks.parent.length);
  const levels: number[][] = [];
  stacks.parent.forEach((parent, stack) => {
    depth[stack] = parent === NO_STACK ? 0 : depth[parent] + 1;
    (levels[depth[stack]] ??= []).push(stack);
  });
  const rank = new Int32Array(depth.length);
  const parentOf = (stack: number): number =>
    depth[stack] === 0 ? NO_STACK : rank[stacks.parent[stack]];
  const frameOf = (stack: number): number => frameRank[stacks.frame[stack]];
  const sorted = new StackBuilder();
  for (const level of levels) {
    level.sort((a, b) => parentOf(a) - parentOf(b) || frameOf(a) - frameOf(b));
    for (const stack of level) rank[stack] = sorted.child(parentOf(stack), frameOf(stack));
  }
  return [sorted.finish(), rank];
}

/**
 * Sums profiles of one kind, and holds on to none of them. The result is the same whatever their
 * order, and whether or not some were merged before. It has the metrics that all of them have, VM
 * states if all have them, and no `heap`, which describes one process.
 */
export class ProfileMerger {
  private readonly frames = new Map<string, number>();
  private readonly stacks = new StackBuilder();
  private readonly rows: RowBuilder;
  private readonly sources = new Map<string, string>();
  private readonly dumps: DumpInfo[] = [];
  private readonly warnings = new Map<string, Warning>();
  private readonly kind: ProfileKind;
  private metrics: readonly Metric[];

  constructor(first: Profile) {
    this.kind = first.kind;
    this.metrics = metricsOf(first);
    this.rows = new RowBuilder(this.metrics);
    this.add(first);
  }

  add(profile: Profile): void {
    const shared = this.metrics.filter((metric) => profile.values[metric] !== undefined);
    if (profile.kind !== this.kind || shared.length === 0) {
      throw new LjprofError('mixed-kinds', 'cannot merge profiles that have no metric in common');
    }
    this.metrics = shared;
    this.addRows(profile, this.addStacks(profile));
    for (const [file, text] of profile.sources ?? []) {
      // The texts differ only if the file changed meanwhile. Either will do, but not by its turn.
      if (text <= (this.sources.get(file) ?? text)) this.sources.set(file, text);
    }
    for (const dump of profile.dumps) this.dumps.push(dump);
    for (const warning of profile.warnings) {
      this.warnings.set(JSON.stringify(warning, ['source', 'code', 'message', 'offset']), warning);
    }
  }

  finish(): Profile {
    const frames = sortedBy(this.frames, ([json]) => json);
    const frameRank = new Int32Array(frames.length);
    frames.forEach(([, frame], rank) => (frameRank[frame] = rank));
    const [stacks, stackRank] = sortStacks(this.stacks.finish(), frameRank);
    return {
      kind: this.kind,
      frames: frames.map(([json]) => JSON.parse(json) as Frame),
      stacks,
      ...this.sortedRows(stackRank),
      ...(this.sources.size > 0 && { sources: new Map(sortedBy(this.sources, ([file]) => file)) }),
      dumps: sortedBy(this.dumps, (dump) => `${dump.name}\0${JSON.stringify(dump)}`),
      warnings: sortedBy(this.warnings, ([key]) => key).map(([, warning]) => warning),
    };
  }

  /** Returns the merged stack for each of the profile's. */
  private addStacks({ frames, stacks }: Profile): Int32Array {
    const mergedFrame = frames.map((frame) => {
      const json = lastingPart(frame);
      if (!this.frames.has(json)) this.frames.set(json, this.frames.size);
      return this.frames.get(json) as number;
    });
    const merged = new Int32Array(stacks.parent.length);
    stacks.parent.forEach((parent, stack) => {
      const mergedParent = parent === NO_STACK ? NO_STACK : merged[parent];
      merged[stack] = this.stacks.child(mergedParent, mergedFrame[stacks.frame[stack]]);
    });
    return merged;
  }

  private addRows({ rows, values }: Profile, mergedStack: Int32Array): void {
    rows.stack.forEach((stack, sourceRow) => {
      const row = this.rows.row(mergedStack[stack], rows.state?.[sourceRow]);
      this.rows.addSizes(row, rows, sourceRow);
      for (const metric of this.metrics) {
        this.rows.add(row, metric, (values[metric] as Float64Array)[sourceRow]);
      }
    });
  }

  private sortedRows(stackRank: Int32Array): Pick<Profile, 'rows' | 'values'> {
    const { rows, values } = this.rows.finish();
    const stackOf = (row: number): number => stackRank[rows.stack[row]];
    const stateOf = (row: number): number => (rows.state ? VM_STATES.indexOf(rows.state[row]) : 0);
    const order = Array.from(rows.stack.keys()).sort(
      (a, b) => stackOf(a) - stackOf(b) || stateOf(a) - stateOf(b),
    );
    const sorted = new RowBuilder(this.metrics);
    for (const sourceRow of order) {
      const row = sorted.row(stackOf(sourceRow), rows.state?.[sourceRow]);
      sorted.addSizes(row, rows, sourceRow);
      for (const metric of this.metrics) {
        sorted.add(row, metric, (values[metric] as Float64Array)[sourceRow]);
      }
    }
    return sorted.finish();
  }
}
