// Puts the tables of a sum in an order that leaves no trace of how its parts arrived.
import { VM_STATES } from '@ljprof/base';
import { labelNames } from '../../model/columns';
import { compareText } from '../../model/functions';
import { metricsOf } from '../../model/metrics';
import type { Frame, Profile, RowTable } from '../../model/profile';
import { depthsOf, NO_STACK } from '../../model/stack-builder';
import { Restacker } from '../restack/restacker';

export function sortedBy<T>(items: Iterable<T>, keyOf: (item: T) => string): T[] {
  return Array.from(items, (item) => ({ item, key: keyOf(item) }))
    .sort((a, b) => compareText(a.key, b.key))
    .map(({ item }) => item);
}

function compareLabels(rows: RowTable, names: string[], a: number, b: number): number {
  for (const name of names) {
    const column = rows[name];
    if (!column || column[a] === column[b]) continue;
    if (column !== rows.state) return column[a] < column[b] ? -1 : 1;
    return VM_STATES.indexOf(rows.state[a]) - VM_STATES.indexOf(rows.state[b]);
  }
  return 0;
}

/** Stacks go by depth, parent and location, and rows by stack and labels. Says where each row went. */
export function sortTables(
  sum: Profile,
  frames: Frame[],
  frameRank: Int32Array,
): { tables: ReturnType<Restacker['finish']>; rowOf: Int32Array } {
  const { stacks, rows } = sum;
  const levels: number[][] = [];
  depthsOf(stacks).forEach((depth, stack) => (levels[depth] ??= []).push(stack));

  const sorted = new Restacker(frames, metricsOf(sum));
  const rank = new Int32Array(stacks.parent.length);
  const parentOf = (stack: number): number =>
    stacks.parent[stack] === NO_STACK ? NO_STACK : rank[stacks.parent[stack]];
  const frameOf = (stack: number): number => frameRank[stacks.frame[stack]];
  const lineOf = (stack: number): number => stacks.line?.[stack] ?? 0;
  for (const level of levels) {
    level.sort(
      (a, b) => parentOf(a) - parentOf(b) || frameOf(a) - frameOf(b) || lineOf(a) - lineOf(b),
    );
    for (const stack of level)
      rank[stack] = sorted.stacks.child(parentOf(stack), frameOf(stack), lineOf(stack));
  }

  const names = labelNames(rows);
  const place = (row: number): number => rank[rows.stack[row]];
  const order = Array.from(rows.stack.keys()).sort(
    (a, b) => place(a) - place(b) || compareLabels(rows, names, a, b),
  );
  const { rowOf } = sorted.add(sum, { rows: order, place });
  return { tables: sorted.finish(), rowOf };
}
