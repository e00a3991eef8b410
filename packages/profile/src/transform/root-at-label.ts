import { LjprofError, printable } from '@ljprof/base';
import { groupingLabels } from '../model/columns';
import { isFrame } from '../model/known-frames';
import type { Frame, Profile } from '../model/profile';
import { NO_STACK } from '../model/stack-builder';
import { restack } from './restack/restack';

const RECORDED_BY = new Map([
  ['request', 'the default mode of `ljprof record`'],
  ['fiber', 'the default mode of `ljprof record`'],
  ['instance', '`ljprof record`'],
]);

function checkLabel({ rows, inputs }: Profile, label: string): void {
  const labels = groupingLabels(rows);
  const recorder = RECORDED_BY.get(label);
  if (labels.includes(label) || (recorder && rows.stack.length === 0)) return;
  // A server may have had no requests to serve.
  if (label === 'request' && inputs?.some(({ engine }) => engine === 'sampler')) return;
  const cause = recorder
    ? `only what ${recorder} writes names the ${label}s`
    : `this profile has ${labels.length > 0 ? `only the labels ${labels.join(', ')}` : 'no labels'}`;
  throw new LjprofError('bad-option', `cannot group by ${printable(String(label))}: ${cause}`);
}

/** The name of the group that a label puts a row in. */
export function groupOf({ rows }: Profile, label: string, row: number): string {
  return String(rows[label]?.[row] || `[no ${label}]`);
}

/** A profile whose stacks each hang from a group that is named by a label of their row. */
export function rootAtLabel(profile: Profile, label: string): Profile {
  checkLabel(profile, label);
  const { frames, stacks, rows } = profile;
  const outermost = stacks.frame.slice();
  stacks.parent.forEach((parent, stack) => {
    if (parent !== NO_STACK) outermost[stack] = outermost[parent];
  });
  return restack(profile, {
    place(row, make) {
      const stack = rows.stack[row];
      const root: Frame = { kind: 'group', name: groupOf(profile, label, row) };
      // The stack of a request starts with its name already.
      if (label === 'request' && isFrame(frames[outermost[stack]], root)) return make.copy(stack);
      return make.copy(stack, make.child(NO_STACK, make.frame(root)));
    },
  });
}
