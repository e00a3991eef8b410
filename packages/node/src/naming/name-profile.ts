import type { Profile } from '@ljprof/profile';
import { demangleProfile, type DumpSymbol, stripPrefixes } from '@ljprof/symbolizer';
import { demangler } from './demangler';
import type { NamingOptions } from './options';

/** `dumpSymbols` gives a dump's C symbols in address order. Other formats have no addresses to look up. */
export async function nameProfile(
  profile: Profile,
  dumpSymbols: (() => Iterable<DumpSymbol>) | undefined,
  options: NamingOptions & { signal?: AbortSignal },
): Promise<Profile> {
  options.signal?.throwIfAborted();
  if (dumpSymbols && options.binaries?.length) {
    const { nameNativeFrames } = await import('./binaries/name-native');
    profile = await nameNativeFrames(profile, dumpSymbols(), options);
  }
  if (options.sourceRoots?.length) {
    const { nameFromSource } = await import('./sources/name-from-source');
    profile = nameFromSource(profile, options);
  }
  return demangleProfile(stripPrefixes(profile, options.stripPrefixes), demangler);
}
