import { formatBytes, LjprofError, MANIFEST_NAME, type Warning } from '@ljprof/base';
import { type Member, TarReader } from '../archive/tar';
import { type Chunks, drain } from '../bytes/chunks';
import { MOST_MANIFEST_BYTES, MOST_SOURCE_BYTES } from './limits';
import { DATA_MEMBERS, type Manifest, parseManifest } from './manifest';

export interface OpenRecording {
  readonly manifest: Manifest;
  /** By `Frame.file`. */
  readonly sources: ReadonlyMap<string, string>;
  /** The dump, or the agent's samples. */
  readonly data: Chunks;
  /** Where the archive is damaged before its data. */
  readonly warnings: readonly Warning[];
}

async function textOf({ chunks }: Member): Promise<string> {
  const decoder = new TextDecoder();
  let text = '';
  for await (const chunk of chunks) text += decoder.decode(chunk, { stream: true });
  return text + decoder.decode();
}

/** Reads a `.ljprof` archive up to its data, which is its last member. */
export async function openRecording(chunks: Chunks, source: string): Promise<OpenRecording> {
  const archive = new TarReader(chunks, source);
  const sources = new Map<string, string>();
  let manifest: Manifest | undefined;
  let fileOfMember = new Map<string, string>();
  let sourceBytes = 0;

  for await (const member of archive.members()) {
    const file = fileOfMember.get(member.name);
    if (!manifest && member.name === MANIFEST_NAME) {
      if (member.size > MOST_MANIFEST_BYTES) {
        const message = `its manifest is past the limit of ${formatBytes(MOST_MANIFEST_BYTES)}`;
        throw new LjprofError('over-limit', message, { source });
      }
      manifest = parseManifest(await textOf(member), source);
      fileOfMember = new Map(manifest.sources.map((entry) => [entry.member, entry.file]));
    } else if (manifest && member.name === DATA_MEMBERS[manifest.engine]) {
      // The rest is read too, since the checksum of the compression is at its end.
      const data = async function* (): Chunks {
        yield* member.chunks;
        await drain(chunks);
      };
      return { manifest, sources, data: data(), warnings: archive.warnings };
    } else if (file !== undefined && (sourceBytes += member.size) <= MOST_SOURCE_BYTES) {
      sources.set(file, await textOf(member));
    }
  }
  const isCut = archive.warnings.at(-1)?.code === 'cut';
  const message = `the recording ${isCut ? 'is cut short before its data' : 'has no data'}; copy it again`;
  throw new LjprofError(isCut ? 'cut' : 'damaged', message, { source });
}
