import { hasLuaFile } from '../../model/frame-names';
import { valuesOf } from '../../model/metrics';
import type { Frame, Metric, Profile } from '../../model/profile';
import { NO_STACK } from '../../model/stack-builder';

/** What one line of a Lua function or trace counts for. */
export interface LineTotal {
  readonly frame: Frame & { readonly file: string };
  /** The line that was running or calling, or 0 for all of the frame's value that has no line. */
  readonly line: number;
  /** The value of the stacks that have no Lua beneath this line. A C function's time stands here. */
  self: number;
  /** With the Lua that it calls. A stack counts once, however often the line recurs in it. */
  total: number;
}

/** Each line that some value runs through, in the frames whose function has a known place in a file. */
export function lineTotals(profile: Profile, metric?: Metric): LineTotal[] {
  const { frames, stacks, rows } = profile;
  const byLocation = new Map<string, LineTotal & { lastRow: number }>();
  const ofStack = Array.from(stacks.frame, (index, stack) => {
    const [frame, line] = [frames[index], stacks.line?.[stack] ?? 0];
    if (!hasLuaFile(frame) || frame.functionLine === undefined) return undefined;
    const key = `${index} ${line}`;
    if (!byLocation.has(key)) byLocation.set(key, { frame, line, self: 0, total: 0, lastRow: -1 });
    return byLocation.get(key);
  });
  valuesOf(profile, metric).forEach((value, row) => {
    let self = value;
    for (let stack = rows.stack[row]; stack !== NO_STACK; stack = stacks.parent[stack]) {
      const sums = ofStack[stack];
      if (!sums || sums.lastRow === row) continue;
      sums.lastRow = row;
      sums.total += value;
      sums.self += self;
      self = 0;
    }
  });
  return [...byLocation.values()].filter(({ total }) => total > 0);
}
