import { Cursor, type ByteRegion } from '../bytes/cursor';
import { checkLimit, damaged, LIMITS } from '../bytes/limits';
import { loadedPages, readExactly } from '../bytes/pages';
import { type ElfFile, type Section, SectionFlag } from './elf-file';
import { relocate, relocationsOf } from './relocations';

/** Each gives at most `size` bytes, and may throw anything if its input is damaged. */
export type SectionDecompressors = Readonly<
  Record<'zlib' | 'zstd', (packed: Uint8Array, size: number) => Uint8Array>
>;

interface Packing {
  readonly method: keyof SectionDecompressors;
  readonly size: number;
  readonly headerSize: number;
}

const METHODS: Readonly<Record<number, keyof SectionDecompressors>> = { 1: 'zlib', 2: 'zstd' };
/** The most that deflate can do. DWARF shrinks about fourfold, so a higher claim is damage. */
const MAX_RATIO = 1032;
const ALWAYS_BELIEVED_SIZE = 2 ** 20;

/** `name` has no prefix: `info` finds `.debug_info` or `.zdebug_info`. */
function findDebugSection(elf: ElfFile, name: string): Section | undefined {
  return elf.section(`.debug_${name}`) ?? elf.section(`.zdebug_${name}`);
}

export function hasDwarf(elf: ElfFile): boolean {
  return findDebugSection(elf, 'info') !== undefined;
}

function readElfPacking(stored: ByteRegion, wordSize: number): Packing {
  const header = new Cursor(stored);
  const type = header.u32();
  if (!METHODS[type]) throw damaged(`${stored.name} is compressed by the unknown method ${type}`);
  header.skip(wordSize - 4);
  return { method: METHODS[type], size: header.uint(wordSize), headerSize: 3 * wordSize };
}

/** `ZLIB`, and then the size, which is big-endian on every machine. */
function readGnuPacking(stored: ByteRegion): Packing {
  const size = new Cursor({ ...stored, isLittleEndian: false }, 4).uint(8);
  return { method: 'zlib', size, headerSize: 12 };
}

function unpack(
  stored: Uint8Array,
  packing: Packing,
  by: SectionDecompressors,
): Uint8Array | undefined {
  if (packing.size > Math.max(ALWAYS_BELIEVED_SIZE, stored.length * MAX_RATIO)) return undefined;
  try {
    const bytes = by[packing.method](stored.subarray(packing.headerSize), packing.size);
    return bytes.length === packing.size ? bytes : undefined;
  } catch {
    return undefined;
  }
}

/**
 * A debug section, which is empty if the file lacks it. It stays in the file, unless it is
 * compressed or needs relocating.
 */
export function openDebugSection(
  elf: ElfFile,
  name: string,
  decompressors: SectionDecompressors,
): ByteRegion {
  const section = findDebugSection(elf, name);
  const stored = elf.region(section ?? { offset: 0, size: 0 }, `.debug_${name}`);
  if (section === undefined) return stored;

  let packing: Packing | undefined;
  if (section.flags & SectionFlag.compressed) packing = readElfPacking(stored, elf.wordSize);
  else if (section !== elf.section(stored.name)) packing = readGnuPacking(stored);
  const relocations = relocationsOf(elf, section);
  if (!packing && !relocations) return stored;

  checkLimit(LIMITS.loadedBytes, Math.max(stored.size, packing?.size ?? 0));
  const raw = readExactly(elf.source, new Uint8Array(stored.size), stored.start);
  const bytes = packing ? unpack(raw, packing, decompressors) : raw;
  if (bytes === undefined) throw damaged(`${stored.name} is damaged, and does not decompress`);
  if (relocations) relocate(elf, relocations, bytes);
  const { isLittleEndian } = stored;
  return {
    name: stored.name,
    pages: loadedPages(bytes),
    start: 0,
    size: bytes.length,
    isLittleEndian,
  };
}
