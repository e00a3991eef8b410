import { type Profile, reachedFrames } from '@ljprof/profile';
import type { Demangler } from './demangler';

/** Gives a readable name to each native frame that is still named by its symbol. */
export function demangleProfile(profile: Profile, demangler: Demangler): Profile {
  if (!profile.frames.some(({ kind }) => kind === 'native')) return profile;
  const frames = [...profile.frames];
  for (const index of reachedFrames(profile)) {
    const frame = frames[index];
    if (frame.kind !== 'native' || frame.name !== frame.symbol) continue;
    const name = demangler.nameOf(frame.name);
    if (name !== frame.name) frames[index] = { ...frame, name };
  }
  return { ...profile, frames };
}
