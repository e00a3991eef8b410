import type { Profile } from '@ljprof/profile';
import { nameLuaFrames } from '@ljprof/symbolizer';
import { sourceFinder } from './source-finder';

export function nameFromSource(profile: Profile, roots: readonly string[]): Profile {
  return nameLuaFrames(profile, sourceFinder(roots));
}
