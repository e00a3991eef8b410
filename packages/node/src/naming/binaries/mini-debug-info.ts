// Fedora and its kin strip a binary, and keep its function symbols in `.gnu_debugdata`: an ELF file of its own, packed by xz.
import { ElfFile, readExactly } from '@ljprof/symbolizer';

export const MINI_DEBUG_SECTION = '.gnu_debugdata';
/** Those of the largest programs are a tenth of this. */
const MOST_BYTES = 256 * 2 ** 20;

/** Throws if it cannot be read. */
export async function readMiniDebugInfo(elf: ElfFile): Promise<ElfFile | undefined> {
  const section = elf.section(MINI_DEBUG_SECTION);
  if (!section) return undefined;
  if (section.size > MOST_BYTES) throw new RangeError('too large');
  const packed = readExactly(elf.source, new Uint8Array(section.size), section.offset);
  const { XzReadableStream } = await import('xz-decompress');
  const pieces: Uint8Array[] = [];
  let size = 0;
  for await (const piece of new XzReadableStream(new Blob([packed]).stream())) {
    if ((size += piece.length) > MOST_BYTES) throw new RangeError('too large');
    pieces.push(Uint8Array.from(piece));
  }
  const bytes = Buffer.concat(pieces);
  const read = (into: Uint8Array, position: number): number =>
    bytes.copy(into, 0, Math.min(position, size));
  return new ElfFile({ name: elf.source.name, size, read });
}
