import type { Profile } from '@ljprof/profile';
import { demangleProfile } from '@ljprof/symbolizer';
import { demangler } from './demangler';

/** Where to find better names than a dump holds. */
export interface NamingOptions {
  /**
   * The executable and libraries of the recorded process, as ELF files. They give native frames
   * their true names, files and lines, and add the calls that were inlined.
   */
  readonly binaries?: readonly string[];
  /** Folders of separate debug files, searched before `/usr/lib/debug`. */
  readonly debugDirs?: readonly string[];
  /** Folders of Lua source, which gives functions their names. Nothing outside them is read. */
  readonly sourceRoots?: readonly string[];
}

/** `dumpSymbols` gives the dump's C symbols in address order, one for each address. */
export async function nameProfile(
  profile: Profile,
  dumpSymbols: () => Iterable<{ address: bigint; name: string }>,
  options: NamingOptions & { signal?: AbortSignal },
): Promise<Profile> {
  options.signal?.throwIfAborted();
  if (options.binaries?.length) {
    const { nameNativeFrames } = await import('./name-native');
    profile = await nameNativeFrames(profile, dumpSymbols(), options);
  }
  if (options.sourceRoots?.length) {
    const { sourceFinder } = await import('./source-finder');
    const { nameLuaFrames } = await import('@ljprof/symbolizer/lua/name-lua-frames');
    profile = nameLuaFrames(profile, sourceFinder(options.sourceRoots));
  }
  return demangleProfile(profile, demangler);
}
