// Compiled against the installed package by .ci/check-package.
import {
  Decoder,
  type DumpEvent,
  LjprofError,
  type Profile,
  readProfile,
  writeProfile,
} from 'ljprof';

export async function use(path: string): Promise<number | undefined> {
  const events: DumpEvent[] = new Decoder().push(new Uint8Array());
  try {
    const profile: Profile = await readProfile(path, { signal: AbortSignal.timeout(1000) });
    // @ts-expect-error The types must be real ones, which know the formats.
    await writeProfile(profile, 'out', { format: 'bmp' });
    return events[0]?.offset;
  } catch (error) {
    return error instanceof LjprofError ? error.offset : undefined;
  }
}
