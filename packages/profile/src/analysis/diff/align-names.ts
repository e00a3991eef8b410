// A Lua function's name holds its line, so an edit above it would make it vanish in one profile and
// appear in the other. Names from source say which functions are the same.
import type { Frame, Profile } from '../../model/profile';
import { NO_STACK } from '../../model/stack-builder';

const placeOf = ({ file, line }: Frame): string => `${file}:${line}`;

/** `M.risk_score`, of `M.risk_score (shop/pricing.lua:6)`. */
function labelOf(frame: Frame): string | undefined {
  const suffix = ` (${placeOf(frame)})`;
  return frame.name.endsWith(suffix) ? frame.name.slice(0, -suffix.length) : undefined;
}

/** Nothing tells one nameless `closure` from another. */
function identityOf(frame: Frame): string | undefined {
  const label = labelOf(frame);
  return label === undefined || label === 'closure' ? undefined : `${label}\0${frame.file}`;
}

/** The Lua functions by a key, where only one has it. */
function uniqueBy(
  frames: readonly Frame[],
  keyOf: (frame: Frame) => string | undefined,
): Map<string | undefined, Frame | undefined> {
  const found = new Map<string | undefined, Frame | undefined>();
  for (const frame of frames) {
    const key = frame.kind === 'lua' && frame.file !== undefined ? keyOf(frame) : undefined;
    if (key === undefined) continue;
    found.set(key, !found.has(key) || found.get(key)?.name === frame.name ? frame : undefined);
  }
  return found;
}

/** A trace moves with the function that runs it. */
function movedTrace(trace: Frame, from: Frame, to: Frame): Frame {
  if (trace.file !== from.file || trace.name !== `[trace] ${placeOf(trace)}`) return trace;
  const line = (trace.line as number) + (to.line as number) - (from.line as number);
  return { ...trace, line, name: `[trace] ${trace.file}:${line}` };
}

/**
 * `before`, with each Lua function called what `after` calls it: one that has the same name from
 * source and has moved, or one that is in the same place and is named from source on one side only.
 */
export function alignNames(before: Profile, after: Profile): Profile {
  const atPlace = uniqueBy(after.frames, placeOf);
  const named = uniqueBy(after.frames, identityOf);
  // The sites of a memory profile are lines, and a function's name does not tell them apart.
  const mayMove = uniqueBy(before.kind === 'cpu' ? before.frames : [], identityOf);
  const frames = before.frames.map((frame) => {
    if (frame.kind !== 'lua') return frame;
    const identity = identityOf(frame);
    const moved = mayMove.get(identity) && named.get(identity);
    const there = atPlace.get(placeOf(frame));
    const isNamedOnce = there && (labelOf(there) === undefined || labelOf(frame) === undefined);
    return moved ?? (isNamedOnce ? there : frame);
  });

  const { parent, frame } = before.stacks;
  for (let stack = 0; stack < parent.length; stack++) {
    const caller = parent[stack];
    const trace = before.frames[frame[stack]];
    if (trace.kind !== 'trace' || caller === NO_STACK) continue;
    const [from, to] = [before.frames[frame[caller]], frames[frame[caller]]];
    if (from.line !== to.line) frames[frame[stack]] = movedTrace(trace, from, to);
  }
  return { ...before, frames };
}
