import { Cursor } from '../bytes/cursor';
import { type ElfFile, SectionType } from './elf-file';

export interface DebugLink {
  /** Printable. */
  readonly name: string;
  /** Of the whole debug file. */
  readonly crc32: number;
}

const NT_GNU_BUILD_ID = 3;
const GNU_OWNER_SIZE = 4;
const MAX_BUILD_ID_SIZE = 64;
const MAX_NOTES = 1000;

const padding = (size: number, alignment: number): number => -size & (alignment - 1);

/** In hexadecimal. */
export function buildIdOf(elf: ElfFile): string | undefined {
  let notes = 0;
  for (const section of elf.sections) {
    if (section.type !== SectionType.note) continue;
    const alignment = section.alignment === 8 ? 8 : 4;
    const cursor = new Cursor(elf.region(section, 'a note'));
    while (cursor.remaining >= 12 && notes++ < MAX_NOTES) {
      const ownerSize = cursor.u32();
      const size = cursor.u32();
      const type = cursor.u32();
      if (ownerSize + size > cursor.remaining) break;
      const owner = cursor.take(ownerSize);
      cursor.skip(padding(cursor.offset, alignment));
      const isId = type === NT_GNU_BUILD_ID && ownerSize === GNU_OWNER_SIZE;
      if (isId && size <= MAX_BUILD_ID_SIZE && owner.string() === 'GNU') {
        return Array.from(cursor.bytes(size), (byte) => byte.toString(16).padStart(2, '0')).join(
          '',
        );
      }
      cursor.skip(size + padding(size, alignment));
    }
  }
  return undefined;
}

export function debugLinkOf(elf: ElfFile): DebugLink | undefined {
  const section = elf.section('.gnu_debuglink');
  if (section === undefined) return undefined;
  const cursor = new Cursor(elf.region(section, '.gnu_debuglink'));
  const name = cursor.string();
  cursor.skip(padding(cursor.offset, 4));
  return { name, crc32: cursor.u32() };
}
