import { Cursor } from '../bytes/cursor';
import { damaged } from '../bytes/limits';
import { type ElfFile, type Section, SectionType } from './elf-file';
import { SymbolEntries } from './symbol-entries';

/**
 * For each machine, the relocations that store a symbol's address, with the bytes that they fill.
 * The others in debug sections place thread-local variables, which are never read.
 */
const ABSOLUTE_RELOCATIONS: Readonly<Record<number, Readonly<Record<number, number>>>> = {
  3: { 1: 4 }, // i386
  21: { 1: 4, 38: 8 }, // PowerPC 64
  22: { 4: 4, 22: 8 }, // s390x
  40: { 2: 4 }, // Arm
  62: { 1: 8, 10: 4, 11: 4 }, // x86-64
  183: { 257: 8, 258: 4 }, // AArch64
};

/** The relocations of a section. A linked file may keep some, but they are already applied. */
export function relocationsOf(elf: ElfFile, section: Section): Section | undefined {
  if (!elf.isRelocatable) return undefined;
  return elf.sections.find(
    ({ type, info }) =>
      (type === SectionType.rela || type === SectionType.rel) && info === section.index,
  );
}

export function relocate(elf: ElfFile, relocations: Section, bytes: Uint8Array): void {
  const widths = ABSOLUTE_RELOCATIONS[elf.machine];
  if (!widths) throw damaged(`relocations for ELF machine ${elf.machine} are not read`);
  const symbols = new SymbolEntries(elf, elf.sectionAt(relocations.link));
  const cursor = new Cursor(elf.region(relocations, 'a table of relocations'));
  const { isLittleEndian } = cursor.region;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const typeRange = elf.wordSize === 8 ? 2 ** 32 : 2 ** 8;

  while (cursor.remaining > 0) {
    const offset = cursor.uint(elf.wordSize);
    const info = cursor.uint(elf.wordSize);
    const addend = relocations.type === SectionType.rela ? cursor.address(elf.wordSize) : undefined;
    const width = widths[info % typeRange];
    if (width === undefined) continue;
    if (offset + width > bytes.length) throw damaged('a relocation lies outside its section');
    const { address } = symbols.at(Math.floor(info / typeRange));
    if (width === 4) {
      const value = address + (addend ?? view.getUint32(offset, isLittleEndian));
      view.setUint32(offset, value, isLittleEndian);
    } else {
      const value = address + (addend ?? Number(view.getBigInt64(offset, isLittleEndian)));
      view.setBigInt64(offset, BigInt(value), isLittleEndian);
    }
  }
}
