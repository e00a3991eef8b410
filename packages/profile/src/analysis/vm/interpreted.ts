import { compareText } from '../../model/functions';
import { type LineBlocker, locationKey } from '../../model/jit-facts';
import { totalOf } from '../../model/metrics';
import type { Frame, Profile } from '../../model/profile';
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
  readonly blocker?: Omit<LineBlocker, 'location'>;
}

/** The hot functions that run interpreted, by the samples that the interpreter spent in their own code. */
export function interpretedFunctions(profile: Profile): Interpreted[] {
  const { rows, values, inputs = [] } = profile;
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
  values.samples.forEach((samples, row) => {
    const step = rows.state?.[row] === 'LFUNC' ? innermostLua(profile, row) : undefined;
    const blocker = step && blockers.get(locationKey(locationOf(step)));
    if (!step || (hasCauses && !blocker)) return;
    const key = JSON.stringify([step.frame.name, blocker]);
    found.set(key, {
      frame: step.frame,
      samples: (found.get(key)?.samples ?? 0) + samples,
      blocker,
    });
  });
  const least = Math.max(LEAST_SAMPLES, LEAST_SHARE * totalOf(profile, 'samples'));
  return [...found.values()]
    .filter(
      ({ samples, blocker }) =>
        samples >= least * (WEAK_CAUSES.includes(blocker?.cause) ? WEAK_FACTOR : 1),
    )
    .sort((a, b) => b.samples - a.samples || compareText(a.frame.name, b.frame.name));
}
