// What must hold of every Profile. `validate-profiles.ts` applies it to the readers and transforms in every test.
import type { Profile } from '@ljprof/profile';
import { labelNames } from '../../packages/profile/src/model/columns';
import { metricsOf } from '../../packages/profile/src/model/metrics';

const KINDS = ['lua', 'builtin', 'native', 'trace', 'vm', 'group'];

/** The rules that a profile breaks. */
export function faultsOf(profile: Profile): string[] {
  const { frames, stacks, rows, values, order, heap, leaks } = profile;
  const faults: string[] = [];
  const check = (rule: string, holds: boolean): unknown => holds || faults.push(rule);
  const isIn =
    ({ length }: ArrayLike<unknown>) =>
    (index: number) =>
      index >= 0 && index < length;
  const isAmount = (value: number) => value >= 0 && value < Infinity;

  check(
    'a frame has a known kind',
    frames.every(({ kind }) => KINDS.includes(kind)),
  );
  check(
    'a name is one line of text',
    frames.every(({ name }) => /^\P{Cc}+$/u.test(name)),
  );
  check(
    "a frame's line is whole",
    frames.every(({ line = 0 }) => Number.isInteger(line) && line >= 0),
  );
  check(
    'the stacks have columns of one length',
    Object.values(stacks).every(({ length }) => length === stacks.parent.length),
  );
  check(
    'a stack comes after its parent',
    stacks.parent.every((parent, stack) => parent >= -1 && parent < stack),
  );
  check('a stack has a frame', stacks.frame.every(isIn(frames)));
  check("a stack's line is not negative", stacks.line?.every(isAmount) ?? true);
  check('a row has a stack', rows.stack.every(isIn(stacks.parent)));
  for (const [name, column] of [...Object.entries(rows), ...Object.entries(values)])
    check(`${name} has a cell for each row`, !column || column.length === rows.stack.length);
  for (const name of labelNames(rows)) {
    const type = name === 'line' ? 'number' : 'string';
    check(
      `each ${name} is a ${type}`,
      Array.from(rows[name]!).every((label) => typeof label === type),
    );
  }

  const metrics = metricsOf(profile);
  check('there is a metric', metrics.length > 0);
  check(
    'every metric is described',
    Object.keys(values).every((name) => !values[name] || metrics.includes(name)),
  );
  for (const name of metrics)
    check(`${name} is finite and not negative`, values[name]!.every(isAmount));

  const sites = [...(heap?.sites ?? []), ...(leaks?.suspects ?? [])];
  check('a site has a frame', sites.map(({ frame }) => frame).every(isIn(frames)));
  if (!order) return faults;

  const { row, position, from, to, length } = order;
  check('the order lies within the recording', from >= 0 && to <= length);
  check('an entry has a row', row.every(isIn(rows.stack)));
  check(
    'positions ascend',
    !position ||
      (position.length === row.length &&
        position.every((at, entry) => !(at < position[entry - 1]))),
  );
  for (const [name, amounts] of Object.entries(order.values ?? { samples: undefined })) {
    const sums = new Float64Array(rows.stack.length);
    row.forEach((each, entry) => (sums[each] += amounts ? amounts[entry] : 1));
    const isClose = (value: number, at: number) => Math.abs(value - sums[at]) <= 1e-9 * value;
    check(`a row's entries add up to its ${name}`, values[name]?.every(isClose) ?? false);
  }
  return faults;
}

export function checkValid(profile: Profile): Profile {
  const faults = faultsOf(profile);
  if (faults.length > 0) throw new Error(`the profile breaks these rules: ${faults.join('; ')}`);
  return profile;
}
