import type { Profile } from '@ljprof/profile';
import { demangleProfile, stripPrefixes } from '@ljprof/symbolizer';
import { demangler } from './demangler';
import type { NamingOptions } from './options';

/** `dumpSymbols` gives the dump's C symbols in address order, one for each address. */
export async function nameProfile(
  profile: Profile,
  dumpSymbols: () => Iterable<{ address: bigint; name: string }>,
  options: NamingOptions & { signal?: AbortSignal },
): Promise<Profile> {
  options.signal?.throwIfAborted();
  if (options.binaries?.length) {
    const { nameNativeFrames } = await import('./binaries/name-native');
    profile = await nameNativeFrames(profile, dumpSymbols(), options);
  }
  if (options.sourceRoots?.length) {
    const { nameFromSource } = await import('./sources/name-from-source');
    profile = nameFromSource(profile, options);
  }
  return demangleProfile(stripPrefixes(profile, options.stripPrefixes), demangler);
}
