// Stalls and still fibers carry their stacks as names, so that no filter or merge changes them. Naming keeps the
// indices of frames, so a stack of the `plain` profile can be read with the frames of the `named` one.

import { locationsOf, type Profile, type Sighting, type Stall } from '@ljprof/profile';
import { commonestStack, type FoundStall } from './stalls';

export function describeRow(
  plain: Profile,
  named: Profile,
  row: number,
  stack = plain.rows.stack[row],
): Sighting {
  const { fiber, request } = plain.rows;
  return {
    fiber: fiber?.[row] ?? '',
    ...(request?.[row] && { request: request[row] }),
    stack: locationsOf({ stacks: plain.stacks, frames: named.frames }, stack),
  };
}

export function describeStall(
  plain: Profile,
  named: Profile,
  stall: FoundStall,
  startTime: number,
): Stall {
  const { from, to, hasEnded } = stall;
  const length = to - Math.max(from, 0) || 1;
  const commonest = commonestStack(plain, stall);
  return {
    start: startTime + from,
    end: startTime + to,
    hasEnded,
    ...(commonest
      ? describeRow(plain, named, commonest.row, commonest.stack)
      : { fiber: '', stack: [] }),
    share: commonest?.share ?? 0,
    cpuShare: Math.min(1, stall.cpu / length),
  };
}
