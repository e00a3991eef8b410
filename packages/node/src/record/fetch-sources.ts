import { LjprofError } from '@ljprof/base';
import { hasLuaFile, type Profile, reachedFrames } from '@ljprof/profile';
import { MOST_SOURCE_BYTES, MOST_SOURCES, readInput } from '@ljprof/read';
import type { Session } from '@ljprof/remote';
import { sourceSharer } from '@ljprof/symbolizer';
import type { RecordedData, SourceOptions } from './scrub-data';

function plainProfile(data: RecordedData): Promise<Profile> {
  return readInput(
    { name: 'the recording', chunks: data.chunks() },
    { order: false, allocationsOnly: true, nameFrames: async (unnamed) => unnamed },
  );
}

function filesOf(profile: Profile): string[] {
  const frames = reachedFrames(profile).map((index) => profile.frames[index]);
  const files = frames.flatMap((frame) => (hasLuaFile(frame) && !frame.source ? frame.file : []));
  return [...new Set(files)].slice(0, MOST_SOURCES);
}

/** What a recording keeps of each Lua file in the data, by `Frame.file`, as far as the server gives them. */
export async function fetchSources(
  server: Pick<Session, 'source'>,
  data: RecordedData,
  options: SourceOptions = {},
): Promise<Map<string, Uint8Array>> {
  const sources = new Map<string, Uint8Array>();
  if (options.sources === false) return sources;
  try {
    const profile = await plainProfile(data);
    const share = sourceSharer(profile);
    let room = MOST_SOURCE_BYTES;
    for (const file of filesOf(profile)) {
      const whole = await server.source(file);
      const text = options.fullSource
        ? whole
        : Buffer.from(share(file, new TextDecoder().decode(whole)) ?? '');
      if (text.length > 0 && (room -= text.length) >= 0) sources.set(file, text);
    }
  } catch (error) {
    // The data is worth keeping without them.
    if (!(error instanceof LjprofError)) throw error;
  }
  return sources;
}
