// Takes the text of evaluated chunks, and the addresses in fibers' names, out of a recording's data.
import { blankChunkName, chunkNameEdits, type Edit, edited, editedSize } from '@ljprof/dump';
import type { Engine } from '@ljprof/profile';
import { type Chunks, definitionEdits, hasSamples } from '@ljprof/read';

/** Bytes that can be read more than once. */
export interface RecordedData {
  readonly size: number;
  chunks(): Chunks;
}

/** How much of the user's Lua a recording keeps. */
export interface SourceOptions {
  /** Keep whole files, with their strings and comments. */
  readonly fullSource?: boolean;
  /** Set it to false to keep no text of any chunk, whatever `fullSource` says. */
  readonly sources?: boolean;
}

/** The functions of one chunk come one after another, each with its whole name. */
function chunkRenamer({
  fullSource,
  sources = true,
}: SourceOptions): (name: Uint8Array) => Uint8Array {
  let lastName = new Uint8Array(0) as Uint8Array;
  let renamed: Uint8Array | undefined;
  return (name) => {
    if (fullSource && sources) return name;
    if (Buffer.compare(name, lastName) !== 0) {
      lastName = Uint8Array.from(name);
      const blanked = blankChunkName(lastName, sources);
      renamed = blanked === lastName ? undefined : blanked;
    }
    return renamed ?? name;
  };
}

async function editsOf(
  engine: Engine,
  data: RecordedData,
  options: SourceOptions,
): Promise<Edit[]> {
  // The agent sends no text of any chunk in a snapshot.
  if (engine === 'heap') return [];
  const rename = chunkRenamer(options);
  if (hasSamples(engine)) return definitionEdits(data.chunks(), rename);
  const keepsAll = options.fullSource && options.sources !== false;
  return keepsAll ? [] : chunkNameEdits(data.chunks(), data.size, rename);
}

export async function scrubData(
  engine: Engine,
  data: RecordedData,
  options: SourceOptions,
): Promise<RecordedData> {
  const edits = await editsOf(engine, data, options);
  return { size: editedSize(data.size, edits), chunks: () => edited(data.chunks(), edits) };
}
