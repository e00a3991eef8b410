import type { VmState } from '@ljprof/base';
import type { Frame, Profile } from '../../model/profile';
import { innermostLua, isFromAgent } from './sampled-rows';

/** How a Lua function's samples divide, without those of the Lua functions that it calls. */
export interface StateSplit {
  interpreted: number;
  compiled: number;
  /** In the builtins and C functions that it calls. */
  c: number;
  collector: number;
  /** In the compiler, or on the way out of a trace. */
  compiler: number;
}

const PARTS: Readonly<Partial<Record<VmState, keyof StateSplit>>> = {
  LFUNC: 'interpreted',
  TRACE: 'compiled',
  INTERP: 'c',
  FFUNC: 'c',
  CFUNC: 'c',
  GC: 'collector',
};

/** Undefined for what is no Lua function, and for a profile whose samples cannot tell. */
export function stateSplitOf(profile: Profile, { kind, name }: Frame): StateSplit | undefined {
  const [{ state }, { samples }] = [profile.rows, profile.values];
  if (kind !== 'lua' || !state || !samples || !isFromAgent(profile)) return undefined;
  const split = { interpreted: 0, compiled: 0, c: 0, collector: 0, compiler: 0 };
  samples.forEach((count, row) => {
    if (innermostLua(profile, row)?.frame.name === name)
      split[PARTS[state[row]] ?? 'compiler'] += count;
  });
  return split;
}
