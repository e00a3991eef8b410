import { locationKey, type LuaLine } from '../../model/jit-facts';
import { FINALIZER_FRAME, isFrame } from '../../model/known-frames';
import type { Frame, Profile } from '../../model/profile';
import { isProgram, locationOf, type Step, stepsOf } from './sampled-rows';

/** The program's line that leads to the function at `at`, in a stack that also runs `hot`. A finalizer has no caller. */
function callerIn(steps: readonly Step[], at: LuaLine, hot: Frame): LuaLine | undefined {
  const callee = steps.findIndex(
    ({ frame }) => frame.file === at.file && (frame.functionLine ?? 0) === at.functionLine,
  );
  if (callee < 0 || !steps.some(({ frame }) => frame.name === hot.name)) return undefined;
  const caller = steps
    .slice(callee)
    .find((step) => isProgram(step) || isFrame(step.frame, FINALIZER_FRAME));
  return caller?.line ? locationOf(caller) : undefined;
}

/** For each function of Tarantool's own, the line of the program that most of its samples come from, if any does. */
export function programCallers(
  profile: Profile,
  callees: readonly { readonly at: LuaLine; readonly hot: Frame }[],
): (LuaLine | undefined)[] {
  if (callees.length === 0) return [];
  const found = callees.map(() => new Map<string, { caller: LuaLine; samples: number }>());
  profile.values.samples?.forEach((samples, row) => {
    const steps = samples > 0 ? [...stepsOf(profile, row)] : [];
    callees.forEach(({ at, hot }, index) => {
      const caller = callerIn(steps, at, hot);
      if (!caller) return;
      const key = locationKey(caller);
      found[index].set(key, { caller, samples: (found[index].get(key)?.samples ?? 0) + samples });
    });
  });
  return found.map((lines) => [...lines.values()].sort((a, b) => b.samples - a.samples)[0]?.caller);
}
