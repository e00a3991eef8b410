import { basename } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { printable } from '@ljprof/base';
import type { Profile } from '@ljprof/profile';
import { type DumpSymbol, NativeNamer } from '@ljprof/symbolizer';
import type { NamingOptions } from '../options';
import { openBinaryFile } from './binary-file';

/** Each binary is opened, used and released before the next. */
export async function nameNativeFrames(
  profile: Profile,
  symbols: Iterable<DumpSymbol>,
  { binaries = [], debugDirs, signal }: NamingOptions & { signal?: AbortSignal },
): Promise<Profile> {
  const namer = new NativeNamer(profile, symbols);
  for (const path of new Set(binaries)) {
    const { binary, close } = await openBinaryFile(path, debugDirs);
    try {
      namer.use(binary, printable(basename(path)));
    } finally {
      close();
    }
    // The reads are synchronous, so an abort can arrive only here.
    await setImmediate();
    signal?.throwIfAborted();
  }
  return namer.finish();
}
