import { floorIndex, withRoom } from '@ljprof/base';
import { RangeIndex } from '../bytes/range-index';
import { type ElfFile, SectionType } from './elf-file';
import { SymbolEntries, type SymbolEntry, SymbolType } from './symbol-entries';

/** `.symtab`, or else `.dynsym`, of which it is a superset. The profiler chooses the same way. */
export function symbolEntriesOf(
  elf: ElfFile,
  which: 'all' | 'exported' = 'all',
): SymbolEntries | undefined {
  const table =
    elf.sections.find(({ type }) => which === 'all' && type === SectionType.symtab) ??
    elf.sections.find(({ type }) => type === SectionType.dynsym);
  return table && new SymbolEntries(elf, table);
}

/** The symbols of a file's code, by address. It holds no names. */
export class SymbolTable {
  private readonly entries?: SymbolEntries;
  // Of several names for an address the last is global, and is the one that a dump keeps.
  private readonly sized = new RangeIndex('last added');
  /** Symbols without a size, as assembly has them. */
  private readonly labels = new RangeIndex('last added');

  constructor(private readonly elf: ElfFile) {
    this.entries = symbolEntriesOf(elf);
    if (this.entries === undefined) return;
    const indices: number[] = [];
    let addresses = new Float64Array(64);
    let sizes = new Float64Array(64);
    this.entries.forEach((entry, index) => {
      if (!this.isCode(entry)) return;
      const symbol = indices.push(index) - 1;
      (addresses = withRoom(addresses, symbol + 1))[symbol] = entry.address;
      (sizes = withRoom(sizes, symbol + 1))[symbol] = entry.size;
    });

    const starts = addresses.slice(0, indices.length).sort();
    for (let symbol = 0; symbol < indices.length; symbol++) {
      const start = addresses[symbol];
      if (sizes[symbol] > 0) {
        this.sized.add(start, start + sizes[symbol], indices[symbol]);
        continue;
      }
      const section = elf.codeAt(start);
      const sectionEnd = section ? section.address + section.size : start;
      const next = starts[floorIndex(starts, start) + 1] ?? Infinity;
      this.labels.add(start, Math.min(next, sectionEnd), indices[symbol]);
    }
  }

  /** The symbol that holds an address. One without a size reaches to the next, in its section. */
  nameAt(address: number): string | undefined {
    const index = this.sized.find(address) ?? this.labels.find(address);
    return index === undefined ? undefined : this.entries?.nameOf(this.entries.at(index));
  }

  private isCode(entry: SymbolEntry): boolean {
    if (!entry.isDefined || entry.nameOffset === 0) return false;
    if (entry.type === SymbolType.function || entry.type === SymbolType.indirectFunction) {
      return true;
    }
    if (entry.type !== SymbolType.none || !this.elf.codeAt(entry.address)) return false;
    return !this.entries?.isMarker(entry);
  }
}
