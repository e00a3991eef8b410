import type { Profile } from '@ljprof/profile';
import type { Demangler } from './demangler';
import { reachedFrames } from './reached-frames';

/** Gives a readable name to each native frame that is still named by its symbol. */
export function demangleProfile(profile: Profile, demangler: Demangler): Profile {
  const names = new Map<string, string>();
  const frames = [...profile.frames];
  for (const index of reachedFrames(profile)) {
    const frame = frames[index];
    if (frame.kind !== 'native' || frame.name !== frame.symbol) continue;
    const name = names.get(frame.name) ?? demangler.nameOf(frame.name);
    names.set(frame.name, name);
    if (name !== frame.name) frames[index] = { ...frame, name };
  }
  return { ...profile, frames };
}
