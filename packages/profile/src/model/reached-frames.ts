import type { Profile } from './profile';
import { NO_STACK } from './stack-builder';

/** The indices of the frames that some row's stack holds, in ascending order. */
export function reachedFrames({ frames, stacks, rows }: Profile): number[] {
  const isStackReached = new Uint8Array(stacks.parent.length);
  const isFrameReached = new Uint8Array(frames.length);
  for (const stack of rows.stack) isStackReached[stack] = 1;
  for (let stack = stacks.parent.length - 1; stack >= 0; stack--) {
    if (!isStackReached[stack]) continue;
    isFrameReached[stacks.frame[stack]] = 1;
    if (stacks.parent[stack] !== NO_STACK) isStackReached[stacks.parent[stack]] = 1;
  }
  const reached: number[] = [];
  for (let frame = 0; frame < frames.length; frame++)
    if (isFrameReached[frame]) reached.push(frame);
  return reached;
}
