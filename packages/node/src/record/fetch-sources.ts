import { LjprofError } from '@ljprof/base';
import { hasLuaFile, type Profile, reachedFrames } from '@ljprof/profile';
import { MOST_SOURCE_BYTES, MOST_SOURCES, readInput } from '@ljprof/read';
import type { Session } from '@ljprof/remote';
import { sourceSharer } from '@ljprof/symbolizer';
import type { RecordedData, SourceOptions } from './scrub-data';

/** The server gives up on a client that is silent, as it is while it reads a large dump. */
const KEEP_ALIVE_MS = 2000;

function plainProfile(data: RecordedData, name: string): Promise<Profile> {
  return readInput(
    { name, chunks: data.chunks() },
    { order: false, liveBlocks: false, nameFrames: async (unnamed) => unnamed },
  );
}

function filesOf(profile: Profile): string[] {
  const frames = reachedFrames(profile).map((index) => profile.frames[index]);
  const files = frames.flatMap((frame) => (hasLuaFile(frame) && !frame.source ? frame.file : []));
  return [...new Set(files)].slice(0, MOST_SOURCES);
}

/** What a recording keeps of each Lua file in the data, by `Frame.file`, as far as the server gives them. */
export async function fetchSources(
  session: Session,
  data: RecordedData,
  options: SourceOptions = {},
): Promise<Map<string, Uint8Array>> {
  const sources = new Map<string, Uint8Array>();
  if (options.sources === false) return sources;
  const timer = setInterval(
    () => void session.poll(false, 0).catch(() => undefined),
    KEEP_ALIVE_MS,
  );
  try {
    const profile = await plainProfile(data, session.label);
    const share = sourceSharer(profile);
    let room = MOST_SOURCE_BYTES;
    for (const file of filesOf(profile)) {
      const whole = await session.source(file);
      const text = options.fullSource
        ? whole
        : Buffer.from(share(file, new TextDecoder().decode(whole)) ?? '');
      if (text.length > 0 && (room -= text.length) >= 0) sources.set(file, text);
    }
  } catch (error) {
    // The data is worth keeping without them.
    if (!(error instanceof LjprofError)) throw error;
  } finally {
    clearInterval(timer);
  }
  return sources;
}
