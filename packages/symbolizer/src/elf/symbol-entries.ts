import { Cursor, type ByteRegion } from '../bytes/cursor';
import { checkLimit, LIMITS } from '../bytes/limits';
import { type ElfFile, type Section, SHN_XINDEX } from './elf-file';

export const enum SymbolType {
  none = 0,
  function = 2,
  indirectFunction = 10,
}

export interface SymbolEntry {
  readonly nameOffset: number;
  readonly type: number;
  readonly isLocal: boolean;
  readonly isDefined: boolean;
  readonly address: number;
  readonly size: number;
}

const SHT_SYMTAB_SHNDX = 18;
const SHN_LORESERVE = 0xff00;

/** The entries of `.symtab` or `.dynsym`, read from the file as they are asked for. */
export class SymbolEntries {
  readonly count: number;
  private readonly entrySize: number;
  private readonly entries: ByteRegion;
  private readonly names: ByteRegion;
  private readonly longIndices?: ByteRegion;

  constructor(
    private readonly elf: ElfFile,
    table: Section,
  ) {
    this.entrySize = 8 + 2 * elf.wordSize;
    this.count = Math.floor(table.size / this.entrySize);
    checkLimit(LIMITS.symbols, this.count);
    this.entries = elf.region(table, 'the symbol table');
    this.names = elf.region(elf.sectionAt(table.link), 'the table of symbol names');
    const indices = elf.sections.find(
      ({ type, link }) => type === SHT_SYMTAB_SHNDX && link === table.index,
    );
    this.longIndices = indices && elf.region(indices, "the table of symbols' sections");
  }

  /** Calls `visit` for each entry, in the table's order. */
  forEach(visit: (entry: SymbolEntry, index: number) => void): void {
    const cursor = new Cursor(this.entries);
    for (let index = 0; index < this.count; index++) visit(this.read(cursor, index), index);
  }

  at(index: number): SymbolEntry {
    return this.read(new Cursor(this.entries, index * this.entrySize), index);
  }

  nameOf(entry: SymbolEntry): string {
    return new Cursor(this.names, entry.nameOffset).string();
  }

  /** Arm's `$x` and `$d`, and an assembler's `.L` labels, mark places and not functions. */
  isMarker(entry: SymbolEntry): boolean {
    const name = new Cursor(this.names, entry.nameOffset);
    const next = (): string => String.fromCharCode(name.u8());
    const first = next();
    return first === '$' || (first === '.' && next() === 'L');
  }

  private read(cursor: Cursor, index: number): SymbolEntry {
    const is64 = this.elf.wordSize === 8;
    const nameOffset = cursor.u32();
    // ELF32 has the value and the size before the other fields, and ELF64 after them.
    let address = is64 ? 0 : cursor.u32();
    let size = is64 ? 0 : cursor.u32();
    const info = cursor.u8();
    cursor.skip(1);
    const section = cursor.u16();
    if (is64) {
      address = cursor.address(8);
      size = cursor.uint(8);
    }
    if (this.elf.isRelocatable) address += this.sectionAddress(section, index);
    const isLocal = info >> 4 === 0;
    return { nameOffset, type: info & 0xf, isLocal, isDefined: section !== 0, address, size };
  }

  private sectionAddress(section: number, symbol: number): number {
    if (section === SHN_XINDEX && this.longIndices) {
      return this.elf.sectionAt(new Cursor(this.longIndices, symbol * 4).u32()).address;
    }
    return section >= SHN_LORESERVE ? 0 : this.elf.sectionAt(section).address;
  }
}
