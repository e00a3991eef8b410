// Sorts the members of a tar archive into recordings and other files. `record` writes the manifest
// first and the data last, but a user who packs a recording again may give any order and any folder.
import { concat, formatBytes, MANIFEST_MARK, MANIFEST_NAME, printable } from '@ljprof/base';
import { type Chunks, chunksOf } from '../bytes/chunks';
import { MOST_MANIFEST_BYTES, MOST_SOURCE_BYTES } from '../recording/limits';
import { RecordingParts, REPACKING_ADVICE } from '../recording/recording-parts';
import type { Member, TarReader } from './tar';

/** A file of an archive, or a recording that several of them make up. */
export interface Entry {
  readonly name: string;
  /** The file's bytes, or the recording's data. Good until the next entry is asked for. */
  readonly chunks: Chunks;
  readonly recording?: RecordingParts;
}

/** The most data that waits in memory for a manifest or sources that may follow it. */
const MOST_HELD_BYTES = 256 * 2 ** 20;

const SOURCE_PART = /^sources\/\d+\.lua$/;
const FOLDER_AND_PART = /^(?:(.*?)\/)??(sources\/\d+\.lua|[^/]*)$/s;

/** As in a folder, hidden files are leftovers: macOS adds one for each file. */
function isInput({ type, name }: Member): boolean {
  return type === 'file' && !/(?:^|\/)\.[^/]*$/.test(name);
}

/** Copies of a member's chunks, until they pass a number of bytes. */
async function copiesOf({ chunks }: Member, most: number): Promise<Uint8Array[]> {
  const copies: Uint8Array[] = [];
  for await (const chunk of chunks) {
    copies.push(new Uint8Array(chunk));
    if ((most -= chunk.length) < 0) break;
  }
  return copies;
}

const textOf = (copies: Uint8Array[]): string => new TextDecoder().decode(concat(copies));

/** Data that may be a recording's, or a plain dump of the same name. */
interface Data extends Entry {
  readonly recording: RecordingParts;
}

export async function* entriesOf(archive: TarReader, source: string): AsyncGenerator<Entry, void> {
  /** By folder, those that have not been given yet. */
  const recordings = new Map<string, RecordingParts>();
  const givenNames = new Set<string>();
  const givenWithoutManifest = new Set<RecordingParts>();
  const nameOf = (path: string): string => (path ? `${source}/${printable(path)}` : source);
  let held: Data | undefined;
  let sourceBytes = 0;

  function entryOf({ name, chunks, recording }: Data): Entry {
    if (!recording.hasManifest) {
      givenWithoutManifest.add(recording);
      return { name, chunks };
    }
    recordings.delete(recording.name);
    givenNames.add(recording.name);
    sourceBytes -= recording.sourceBytes;
    return { name: recording.name, chunks, recording };
  }

  for await (const member of archive.members()) {
    if (!isInput(member)) continue;
    const path = member.name.replace(/^(?:\.?\/)+/, '');
    const [, folder = '', part] = FOLDER_AND_PART.exec(path) as string[];
    const name = nameOf(path);
    const recording = recordings.get(nameOf(folder)) ?? new RecordingParts(nameOf(folder));
    recordings.set(recording.name, recording);

    if (part === MANIFEST_NAME) {
      const copies = await copiesOf(member, MOST_MANIFEST_BYTES);
      const text = textOf(copies);
      if (MANIFEST_MARK.test(text)) recording.addManifest(text, member);
      else yield { name, chunks: chunksOf(copies) };
    } else if (SOURCE_PART.test(part)) {
      const fits = (sourceBytes += member.size) <= MOST_SOURCE_BYTES;
      recording.sourceBytes += member.size;
      recording.texts.set(part, fits ? textOf(await copiesOf(member, member.size)) : undefined);
    } else if (recording.takesAsData(part)) {
      if (held) yield entryOf(held);
      held = undefined;
      if (recording.isReady || member.size > MOST_HELD_BYTES)
        yield entryOf({ name, chunks: member.chunks, recording });
      else held = { name, chunks: chunksOf(await copiesOf(member, member.size)), recording };
    } else {
      yield { name, chunks: member.chunks };
    }

    if (held?.recording.isReady) {
      yield entryOf(held);
      held = undefined;
    }
  }
  if (held) yield entryOf(held);

  for (const recording of recordings.values()) {
    if (givenWithoutManifest.has(recording) && recording.hasManifest) {
      const cause = `its data is over ${formatBytes(MOST_HELD_BYTES)}, or lies among that of others`;
      recording.fail(
        'over-limit',
        `its manifest comes after its data, and ${cause}; ${REPACKING_ADVICE}`,
      );
    } else if (recording.hasManifest) {
      const { isCut } = archive;
      const fault = isCut ? 'is cut short before its data' : 'has no data';
      recording.fail(isCut ? 'cut' : 'damaged', `the recording ${fault}; copy it again`);
    } else if (recording.texts.size > 0 && !givenNames.has(recording.name)) {
      recording.fail(
        'damaged',
        `its Lua files cannot be used without the recording's ${MANIFEST_NAME}`,
      );
    } else continue;
    yield { name: recording.name, chunks: chunksOf([]), recording };
  }
}
