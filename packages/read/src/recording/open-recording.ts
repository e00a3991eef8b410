import { LjprofError } from '@ljprof/base';
import { type Entry, entriesOf } from '../archive/entries';
import { TarReader } from '../archive/tar';
import type { Chunks } from '../bytes/chunks';
import type { OpenRecording } from './recording-parts';

/** Opens a `.ljprof` archive, and ignores the members that are not a recording's. */
export async function openRecording(chunks: Chunks, source: string): Promise<OpenRecording> {
  const archive = new TarReader(chunks, source);
  const entries = entriesOf(archive, source);
  let entry: Entry | void;
  do entry = (await entries.next()).value;
  while (entry && !entry.recording);
  if (!entry?.recording)
    throw new LjprofError('damaged', "the recording's manifest is damaged; copy it again", {
      source,
    });

  const opened = entry.recording.open(entry.chunks);
  const warnings = [...archive.warnings, ...opened.warnings];
  async function* data(): Chunks {
    yield* opened.data;
    // The rest is read too, since the checksum of the compression is at its end.
    for await (const { name, recording } of entries) {
      const message =
        'skipped: a second recording follows the first; give each as a file of its own';
      if (recording) warnings.push({ code: 'skipped', message, source: name });
    }
  }
  return { ...opened, data: data(), warnings };
}
