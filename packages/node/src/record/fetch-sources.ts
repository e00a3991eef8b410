import { LjprofError } from '@ljprof/base';
import { hasLuaFile, reachedFrames } from '@ljprof/profile';
import { MOST_SOURCE_BYTES, MOST_SOURCES, readInput } from '@ljprof/read';
import type { Session } from '@ljprof/remote';
import type { Spool } from './spool';

/** The server gives up on a client that is silent, as it is while it reads a large dump. */
const KEEP_ALIVE_MS = 2000;

async function recordedFiles(data: Spool, name: string): Promise<Set<string>> {
  const profile = await readInput(
    { name, chunks: data.chunks() },
    { order: false, liveBlocks: false, nameFrames: async (unnamed) => unnamed },
  );
  const frames = reachedFrames(profile).map((index) => profile.frames[index]);
  return new Set(frames.flatMap((frame) => (hasLuaFile(frame) && !frame.source ? frame.file : [])));
}

/** The text of each Lua file in the data, by `Frame.file`, as far as the server gives them. */
export async function fetchSources(
  session: Session,
  data: Spool,
): Promise<Map<string, Uint8Array>> {
  const sources = new Map<string, Uint8Array>();
  const timer = setInterval(() => session.poll(false, 0).catch(() => undefined), KEEP_ALIVE_MS);
  try {
    let room = MOST_SOURCE_BYTES;
    for (const file of [...(await recordedFiles(data, session.label))].slice(0, MOST_SOURCES)) {
      const text = await session.source(file);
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
