// A cut file that `cat` joined to another has no end, and its decompressor would take the next for
// more of its own data. So compressed dumps are told apart before they are decompressed.

import { type FileKind, HEAD_SIZE, kindOfFile, type LjprofError } from '@ljprof/base';
import { ByteReader } from '../bytes/byte-reader';
import { type Chunks, chunksOf, drain } from '../bytes/chunks';
import { peek } from '../bytes/peek';
import { type Compression, type Decompressor, PORTABLE_DECOMPRESSORS } from './decompressors';
import { isFaultInData } from './faults';

interface Framing {
  readonly magic: readonly number[];
  /** Enough of the data for it to give its first bytes. */
  readonly trialSize: number;
}

const FRAMINGS: Readonly<Record<Compression, Framing>> = {
  gzip: { magic: [0x1f, 0x8b, 0x08], trialSize: 4 * 1024 },
  zstd: { magic: [0x28, 0xb5, 0x2f, 0xfd], trialSize: 129 * 1024 },
};

/** These hold compressed files of their own, which show through unchanged. */
const CONTAINERS: readonly FileKind[] = ['gzip', 'zstd', 'tar', 'recording'];

/** Chance makes a false start once in 16 MB. Data that is full of them is not searched so closely. */
const FREE_TRIALS = 16;
const BYTES_A_TRIAL = 64 * 1024;

/** Where the magic is, or may be once more bytes have come; else the length. */
function findMagic(bytes: Uint8Array, magic: readonly number[], from: number): number {
  for (let at = bytes.indexOf(magic[0], from); at >= 0; at = bytes.indexOf(magic[0], at + 1)) {
    let same = 1;
    while (same < magic.length && bytes[at + same] === magic[same]) same++;
    if (same === magic.length || at + same === bytes.length) return at;
  }
  return bytes.length;
}

class Splitter {
  private falseStarts = 0;
  private isContainer?: boolean;

  constructor(
    private readonly reader: ByteReader,
    private readonly framing: Framing,
    private readonly decompress: Decompressor,
    private readonly firstBytes: Uint8Array,
  ) {}

  /** The bytes up to the next compressed dump that starts after the offset `start`. */
  async *partFrom(start: number): Chunks {
    const { reader } = this;
    const { magic } = this.framing;
    while ((await reader.peek()).length > 0) {
      if (reader.offset > start && (await this.isAtDump())) return;
      yield reader.take(findMagic(await reader.peek(), magic, 1));
    }
  }

  private async isAtDump(): Promise<boolean> {
    const { reader } = this;
    const { magic, trialSize } = this.framing;
    if ((await reader.peek())[0] !== magic[0]) return false;
    const next = await reader.peek(magic.length);
    if (!magic.every((byte, at) => next[at] === byte)) return false;
    this.isContainer ??= CONTAINERS.includes(await this.kindInside(this.firstBytes));
    if (this.isContainer || this.falseStarts > FREE_TRIALS + reader.offset / BYTES_A_TRIAL)
      return false;
    const kind = await this.kindInside((await reader.peek(trialSize)).subarray(0, trialSize));
    if (kind !== 'dump') this.falseStarts++;
    return kind === 'dump';
  }

  private async kindInside(packed: Uint8Array): Promise<FileKind> {
    const unpacked = untilFault(this.decompress(chunksOf([packed])), () => undefined);
    const kind = kindOfFile((await peek(unpacked, HEAD_SIZE)).head);
    await unpacked.return();
    return kind;
  }
}

async function* untilFault(chunks: Chunks, onFault: (fault: LjprofError) => void): Chunks {
  try {
    yield* chunks;
  } catch (error) {
    if (!isFaultInData(error)) throw error;
    onFault(error);
  }
}

/** Decompresses an input. After a fault, it goes on with the next compressed dump that was joined to it. */
export async function* decompressJoined(
  packed: Chunks,
  compression: Compression,
  decompress: Decompressor,
  onFault: (fault: LjprofError) => void,
): Chunks {
  const reader = new ByteReader(packed);
  const framing = FRAMINGS[compression];
  try {
    const firstBytes = (await reader.peek(framing.trialSize)).subarray(0, framing.trialSize);
    const splitter = new Splitter(
      reader,
      framing,
      PORTABLE_DECOMPRESSORS[compression],
      new Uint8Array(firstBytes),
    );
    while ((await reader.peek()).length > 0) {
      const start = reader.offset;
      yield* untilFault(decompress(splitter.partFrom(start)), onFault);
      await drain(splitter.partFrom(start));
    }
  } finally {
    await reader.close();
  }
}
