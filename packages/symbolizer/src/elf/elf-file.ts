import { Cursor, type ByteRegion } from '../bytes/cursor';
import { checkLimit, damaged, LIMITS } from '../bytes/limits';
import { type ByteSource, cachedPages } from '../bytes/pages';
import { RangeIndex } from '../bytes/range-index';

export const enum SectionType {
  symtab = 2,
  rela = 4,
  note = 7,
  nobits = 8,
  rel = 9,
  dynsym = 11,
}
export const enum SectionFlag {
  code = 0x4,
  group = 0x200,
  compressed = 0x800,
}

export interface Section {
  readonly index: number;
  readonly nameOffset: number;
  readonly type: number;
  readonly flags: number;
  address: number;
  readonly offset: number;
  readonly size: number;
  readonly link: number;
  readonly info: number;
  readonly alignment: number;
}

const MAGIC = [0x7f, 0x45, 0x4c, 0x46];
const IDENTITY_SIZE = 16;
const LONGEST_WANTED_NAME = 32;
const ET_REL = 1;
const ET_EXEC = 2;
/** Stands for a section's index where that does not fit 16 bits. */
export const SHN_XINDEX = 0xffff;

/** An ELF file's header and table of sections. Opening one reads nothing else. */
export class ElfFile {
  /** 4 in ELF32 and 8 in ELF64. */
  readonly wordSize: number;
  readonly machine: number;
  /** Whether it is an object file, which is not linked yet. */
  readonly isRelocatable: boolean;
  /** Whether it runs only at the addresses that it was linked for. */
  readonly isFixed: boolean;
  readonly sections: readonly Section[];
  private readonly whole: ByteRegion;
  private readonly byName = new Map<string, Section>();
  private readonly code = new RangeIndex();

  constructor(readonly source: ByteSource) {
    const file = {
      name: 'the ELF header',
      pages: cachedPages(source),
      start: 0,
      size: source.size,
    };
    const identity = new Cursor({ ...file, isLittleEndian: true });
    if (source.size < MAGIC.length || MAGIC.some((byte) => identity.u8() !== byte)) {
      throw damaged('not an ELF file; give an executable, a shared library or a debug file');
    }
    const elfClass = identity.u8();
    const byteOrder = identity.u8();
    if (![1, 2].includes(elfClass) || ![1, 2].includes(byteOrder)) {
      throw damaged('the ELF header is damaged');
    }
    this.wordSize = elfClass * 4;
    this.whole = { ...file, isLittleEndian: byteOrder === 1 };

    const header = new Cursor(this.whole, IDENTITY_SIZE);
    const type = header.u16();
    this.isRelocatable = type === ET_REL;
    this.isFixed = type === ET_EXEC;
    this.machine = header.u16();
    header.skip(4 + 2 * this.wordSize); // Version, entry point, program headers.
    const tableOffset = header.uint(this.wordSize);
    header.skip(12); // Flags, and the sizes of headers.
    this.sections = this.readSections(tableOffset, header.u16());
    const namesIndex = header.u16();
    this.nameSections(namesIndex === SHN_XINDEX ? this.sections[0].link : namesIndex);
    this.indexCode();
  }

  /** Sections that have no bytes in this file, as the code in a debug file has not, are not found. */
  section(name: string): Section | undefined {
    return this.byName.get(name);
  }

  sectionAt(index: number): Section {
    if (index >= this.sections.length) throw damaged(`it has no section ${index}`);
    return this.sections[index];
  }

  /** The section of code that holds an address. */
  codeAt(address: number): Section | undefined {
    const index = this.code.find(address);
    return index === undefined ? undefined : this.sections[index];
  }

  /** A section's bytes as they lie in the file. */
  region({ offset, size }: Pick<Section, 'offset' | 'size'>, name: string): ByteRegion {
    if (offset + size > this.whole.size) {
      throw damaged(`${name} lies past the end of the file, which is cut short or damaged`);
    }
    const { pages, isLittleEndian } = this.whole;
    return { name, pages, start: offset, size, isLittleEndian };
  }

  private readSections(offset: number, shortCount: number): Section[] {
    if (offset === 0) throw damaged('it has no table of sections, and so no symbols to read');
    const entrySize = 16 + 6 * this.wordSize;
    const tableOf = (count: number): Cursor =>
      new Cursor(this.region({ offset, size: count * entrySize }, 'the table of sections'));
    // A count that does not fit 16 bits is the size of section 0.
    const count = shortCount || this.readSection(tableOf(1), 0).size || 1;
    checkLimit(LIMITS.sections, count);
    const table = tableOf(count);
    return Array.from({ length: count }, (_, index) => this.readSection(table, index));
  }

  private readSection(table: Cursor, index: number): Section {
    const section = {
      index,
      nameOffset: table.u32(),
      type: table.u32(),
      flags: table.uint(this.wordSize),
      address: table.address(this.wordSize),
      offset: table.uint(this.wordSize),
      size: table.uint(this.wordSize),
      link: table.u32(),
      info: table.u32(),
      alignment: table.uint(this.wordSize),
    };
    table.skip(this.wordSize);
    return section;
  }

  private nameSections(namesIndex: number): void {
    const names = this.region(this.sectionAt(namesIndex), 'the table of section names');

    for (const section of this.sections) {
      // A group's debug sections hold only types, and share their names with the main ones.
      const isPassedOver = section.flags & (SectionFlag.code | SectionFlag.group);
      if (isPassedOver || section.type === SectionType.nobits || section.size === 0) continue;
      const cursor = new Cursor(names, section.nameOffset);
      const start = cursor.bytes(Math.max(1, Math.min(cursor.remaining, LONGEST_WANTED_NAME)));
      if (!start.includes(0)) continue;
      const name = cursor.seek(section.nameOffset).string();
      if (!this.byName.has(name)) this.byName.set(name, section);
    }
  }

  /** In an object file every section starts at 0, so its code is laid out end to end here. */
  private indexCode(): void {
    let end = 0;
    for (const section of this.sections) {
      if (!(section.flags & SectionFlag.code) || section.size === 0) continue;
      if (this.isRelocatable) section.address = end;
      end = section.address + section.size;
      this.code.add(section.address, end, section.index);
    }
  }
}
