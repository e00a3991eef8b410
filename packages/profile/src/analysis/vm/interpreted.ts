import { compareText } from '../../model/functions';
import { type LineBlocker, locationKey, type LuaLine } from '../../model/jit-facts';
import { totalOf } from '../../model/metrics';
import type { Frame, Profile } from '../../model/profile';
import { isTarantoolLua } from '../groups/modules';
import { programCallers } from './program-callers';
import { innermostLua, isFromAgent, locationOf } from './sampled-rows';

const LEAST_SHARE = 0.01;
const LEAST_SAMPLES = 3;
/** Code that is compiled, or about to be, runs interpreted now and then. So these causes take more to be listed. */
const WEAK_CAUSES: readonly (string | undefined)[] = [undefined, 'unknown', 'side-exit'];
const WEAK_FACTOR = 4;

/** The time that a function runs interpreted for one cause. */
export interface Interpreted {
  readonly frame: Frame;
  readonly samples: number;
  /** Missing if the recording could not look at the compiler. */
  readonly blocker?: Omit<LineBlocker, 'location'> & {
    /** Whether `at` is in Tarantool's own Lua, which a user cannot edit. */
    readonly isTarantools?: boolean;
    /** Then the program's line that most calls of it come from, if any does. */
    readonly calledFrom?: LuaLine;
  };
}

function withCallers(profile: Profile, functions: readonly Interpreted[]): Interpreted[] {
  const own = functions.flatMap(({ frame, blocker }, index) =>
    blocker && isTarantoolLua(blocker.at) ? { hot: frame, at: blocker.at, blocker, index } : [],
  );
  const [callers, result] = [programCallers(profile, own), [...functions]];
  own.forEach(({ blocker, index }, at) => {
    const told = { ...blocker, isTarantools: true, calledFrom: callers[at] };
    result[index] = { ...result[index], blocker: told };
  });
  return result;
}

/** The hot functions that run interpreted, by the samples that the interpreter spent in their own code. */
export function interpretedFunctions(profile: Profile): Interpreted[] {
  const { frames, stacks, rows, values, inputs = [] } = profile;
  if (!isFromAgent(profile) || !rows.state || !values.samples) return [];
  const all = inputs.flatMap(({ jit }) => jit?.blockers ?? []);
  // Of the inputs of a sum, one that knows a cause wins.
  const blockers = new Map(
    [...all, ...all.filter(({ cause }) => !WEAK_CAUSES.includes(cause))].map(
      ({ location, ...blocker }) => [locationKey(location), blocker],
    ),
  );
  const hasCauses = inputs.some(({ jit }) => jit?.flushes ?? jit?.blockers.length);
  const found = new Map<string, Interpreted>();
  // The VM's helpers in C, as for joining strings, take as long when compiled code calls them.
  const outsideHelpers = new Map<string, number>();
  values.samples.forEach((samples, row) => {
    const step = rows.state?.[row] === 'LFUNC' ? innermostLua(profile, row) : undefined;
    const blocker = step && blockers.get(locationKey(locationOf(step)));
    if (!step || (hasCauses && !blocker)) return;
    const key = JSON.stringify([step.frame.name, blocker]);
    if (frames[stacks.frame[rows.stack[row]]] === step.frame)
      outsideHelpers.set(key, (outsideHelpers.get(key) ?? 0) + samples);
    found.set(key, {
      frame: step.frame,
      samples: (found.get(key)?.samples ?? 0) + samples,
      blocker,
    });
  });
  const least = Math.max(LEAST_SAMPLES, LEAST_SHARE * totalOf(profile, 'samples'));
  const listed = [...found]
    .filter(([key, { samples, blocker }]) =>
      WEAK_CAUSES.includes(blocker?.cause)
        ? (outsideHelpers.get(key) ?? 0) >= least * WEAK_FACTOR
        : samples >= least,
    )
    .map(([, each]) => each)
    .sort((a, b) => b.samples - a.samples || compareText(a.frame.name, b.frame.name));
  return withCallers(profile, listed);
}
