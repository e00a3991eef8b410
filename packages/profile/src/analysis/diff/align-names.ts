// A Lua function's name holds its line, so an edit above it would make it vanish in one profile and
// appear in the other. Names from source say which functions are the same.
import { luaFrameName } from '../../model/frame-names';
import type { Frame, FrameKind, Profile } from '../../model/profile';
import { NO_STACK } from '../../model/stack-builder';

const placeOf = ({ file, line }: Frame): string => `${file}:${line}`;

/** Nothing tells one nameless `closure` from another. */
function identityOf({ functionName, file }: Frame): string | undefined {
  return functionName === undefined || functionName === 'closure'
    ? undefined
    : `${functionName}\0${file}`;
}

/** What a function is called when its source gives it no name of its own, or gave an earlier release none. */
const MAKESHIFT = /^(?:closure\b|callback of |__\w+$)/;

function isMakeshift({ functionName }: Frame): boolean {
  return functionName === undefined || MAKESHIFT.test(functionName);
}

/** The Lua functions by a key, where only one has it. */
function uniqueBy(
  frames: readonly Frame[],
  keyOf: (frame: Frame) => string | undefined,
  kind: FrameKind = 'lua',
): Map<string | undefined, Frame | undefined> {
  const found = new Map<string | undefined, Frame | undefined>();
  for (const frame of frames) {
    const key = frame.kind === kind && frame.file !== undefined ? keyOf(frame) : undefined;
    if (key === undefined) continue;
    found.set(key, !found.has(key) || found.get(key)?.name === frame.name ? frame : undefined);
  }
  return found;
}

/** A trace moves with the function that runs it. */
function movedTrace(trace: Frame, from: Frame, to: Frame): Frame {
  if (trace.file !== from.file || trace.functionName !== undefined) return trace;
  const moved = {
    ...trace,
    line: (trace.line as number) + (to.line as number) - (from.line as number),
  };
  return { ...moved, name: luaFrameName(moved) };
}

/**
 * `before`, with each Lua function called what `after` calls it: one that has the same name from
 * source and has moved, or one that is in the same place and is named from source on one side only.
 */
export function alignNames(before: Profile, after: Profile): Profile {
  const atPlace = uniqueBy(after.frames, placeOf);
  const tracesAtPlace = uniqueBy(after.kind === 'memory' ? after.frames : [], placeOf, 'trace');
  const named = uniqueBy(after.frames, identityOf);
  // The sites of a memory profile are lines, and a function's name does not tell them apart.
  const mayMove = uniqueBy(before.kind === 'cpu' ? before.frames : [], identityOf);
  const frames = before.frames.map((frame) => {
    if (frame.kind === 'trace' && frame.functionName === undefined)
      return tracesAtPlace.get(placeOf(frame)) ?? frame;
    if (frame.kind !== 'lua') return frame;
    const identity = identityOf(frame);
    const moved = mayMove.get(identity) && named.get(identity);
    const there = atPlace.get(placeOf(frame));
    const isNamedOnce = there && (isMakeshift(there) || isMakeshift(frame));
    return moved ?? (isNamedOnce ? there : frame);
  });

  const { parent, frame } = before.stacks;
  const hasTraces = frames.some(({ kind }) => kind === 'trace');
  for (let stack = 0; hasTraces && stack < parent.length; stack++) {
    const caller = parent[stack];
    const trace = before.frames[frame[stack]];
    if (trace.kind !== 'trace' || caller === NO_STACK) continue;
    const [from, to] = [before.frames[frame[caller]], frames[frame[caller]]];
    if (from.line !== to.line) frames[frame[stack]] = movedTrace(trace, from, to);
  }
  return { ...before, frames };
}
