import type { Profile } from '@ljprof/profile';

/** A profile as it goes into a file: see `withoutSecrets`. One with no source needs no Lua parser. */
export async function shareable(profile: Profile): Promise<Profile> {
  const hasSource = profile.sources?.size || profile.frames.some(({ source }) => source);
  return hasSource ? (await import('./without-secrets')).withoutSecrets(profile) : profile;
}
