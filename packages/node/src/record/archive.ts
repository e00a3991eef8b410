// Writes the `.ljprof` format, which docs/recording-format.md describes.
import { pipeline } from 'node:stream';
import { createGzip } from 'node:zlib';
import { MANIFEST_NAME } from '@ljprof/base';
import { DATA_MEMBERS, type Description, formatManifest } from '@ljprof/read';
import { createTarPacker } from 'modern-tar';
import { RECORDING_MODE } from '../output/to-file';
import { type RecordedData, scrubData, type SourceOptions } from './scrub-data';

/** The user is waiting, and a dump shrinks little more at the default level. */
const GZIP_LEVEL = 3;

type MemberBytes = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/** `sources` are what `fetchSources` gives. Their names are the server's, so no member is named after one. */
export function archiveOf(
  description: Description,
  sources: ReadonlyMap<string, Uint8Array>,
  recorded: RecordedData,
  options: SourceOptions = {},
): AsyncIterable<Uint8Array> {
  const { readable, controller } = createTarPacker();
  const mtime = new Date();
  async function add(name: string, size: number, bytes: MemberBytes): Promise<void> {
    const writer = controller
      .add({ name, size, type: 'file', mode: RECORDING_MODE, mtime })
      .getWriter();
    for await (const piece of bytes) await writer.write(piece);
    await writer.close();
  }

  async function addAll(): Promise<void> {
    const data = await scrubData(description.engine, recorded, options);
    const members = Array.from(sources, ([file, text], index) => ({
      file,
      member: `sources/${index + 1}.lua`,
      text,
    }));
    const listed = members.map(({ file, member }) => ({ file, member }));
    const manifest = Buffer.from(formatManifest({ ...description, sources: listed }));
    await add(MANIFEST_NAME, manifest.length, [manifest]);
    for (const { member, text } of members) await add(member, text.length, [text]);
    await add(DATA_MEMBERS[description.engine], data.size, data.chunks());
    controller.finalize();
  }

  addAll().catch((error) => controller.error(error));
  // A failure destroys the last stream, whose iterator then throws it.
  return pipeline(readable, createGzip({ level: GZIP_LEVEL }), () => undefined);
}
