import { LjprofError, type Warning } from '@ljprof/base';
import type { Demangler } from '../demangle/demangler';
import { Dwarf, type DwarfFrame } from '../dwarf/dwarf';
import { DwarfSections } from '../dwarf/sections';
import { type SectionDecompressors, hasDwarf, openDebugSection } from '../elf/debug-sections';
import type { ElfFile } from '../elf/elf-file';
import { SymbolTable } from '../elf/symbol-table';

/** A function that runs at an address. */
export interface NativeFrame {
  /** Demangled, with no parameters. */
  readonly function?: string;
  /** As the binary spells it. */
  readonly symbol?: string;
  readonly file?: string;
  /** Of the address in the innermost frame, and of the inlined call in each of the others. */
  readonly line?: number;
  /** Where the function is declared. */
  readonly functionLine?: number;
}

export interface BinaryParts {
  readonly elf: ElfFile;
  /** A separate debug file, already known to be of the same build. */
  readonly debugElf?: ElfFile;
  readonly decompressors: SectionDecompressors;
  readonly demangler: Demangler;
}

/** Answers for the addresses of one ELF file, from its DWARF and its symbols. */
export class ElfBinary {
  readonly elf: ElfFile;
  readonly debugElf?: ElfFile;
  /** At most one of each code. */
  readonly warnings: Warning[] = [];
  private readonly demangler: Demangler;
  private readonly dwarfElf: ElfFile;
  private readonly dwarf?: Dwarf;
  /** `null` for a table that is damaged. */
  private readonly symbolTables = new Map<ElfFile, SymbolTable | null>();

  constructor({ elf, debugElf, decompressors, demangler }: BinaryParts) {
    this.elf = elf;
    this.debugElf = debugElf;
    this.demangler = demangler;
    const dwarfElf = (this.dwarfElf = debugElf ?? elf);
    if (!hasDwarf(dwarfElf)) return;
    const sections = new DwarfSections(
      (name) => openDebugSection(dwarfElf, name, decompressors),
      (address) => elf.codeAt(address) !== undefined,
    );
    this.dwarf = new Dwarf(sections, (read) => this.attempt(dwarfElf, read));
    if (dwarfElf.section('.gnu_debugaltlink') ?? dwarfElf.section('.debug_sup')) {
      this.warnOfUnread('a shared dwz file');
    }
  }

  get isDamaged(): boolean {
    return this.warnings.some(({ code }) => code === 'binary-damaged');
  }

  /** Innermost first: the inlined calls, and last the function that holds them. */
  framesAt(address: number): NativeFrame[] {
    if (!this.elf.codeAt(address)) return [];
    const frames = this.attempt(this.dwarfElf, () => this.dwarf?.framesAt(address)) ?? [];
    if (this.dwarf?.hasSplitUnits) this.warnOfUnread('.dwo files (split DWARF)');
    const outermost = frames.pop();
    const symbol = this.outermostSymbol(address, outermost);
    if (outermost === undefined && symbol === undefined) return [];
    // A call has no name if that is in a file that is not read.
    const inlined = frames
      .map((frame) => this.toNative(frame.linkageName ?? frame.name, frame))
      .filter((frame) => frame.symbol);
    return [...inlined, this.toNative(symbol, outermost)];
  }

  warn(code: string, source: string, message: string): void {
    if (this.warnings.some((warning) => warning.code === code)) return;
    this.warnings.push({ code, source, message });
  }

  /**
   * The file's own symbol comes first: it is the name that a dump has too, and `malloc` where
   * DWARF has `__GI___libc_malloc`.
   */
  private outermostSymbol(address: number, frame?: DwarfFrame): string | undefined {
    const known = this.symbolAt(this.elf, address) ?? frame?.linkageName;
    if (known !== undefined) return known;
    const hidden = this.debugElf && this.symbolAt(this.debugElf, address);
    // gcc gives a static C++ function no linkage name, and its plain name lacks the namespace.
    return hidden?.startsWith('_Z') ? hidden : (frame?.name ?? hidden);
  }

  private symbolAt(elf: ElfFile, address: number): string | undefined {
    if (!this.symbolTables.has(elf)) {
      this.symbolTables.set(elf, this.attempt(elf, () => new SymbolTable(elf)) ?? null);
    }
    return this.attempt(elf, () => this.symbolTables.get(elf)?.nameAt(address)) || undefined;
  }

  private toNative(symbol?: string, { file, line, functionLine }: DwarfFrame = {}): NativeFrame {
    const name = symbol && this.demangler.nameOf(symbol);
    return { function: name, symbol, file, line, functionLine };
  }

  private warnOfUnread(where: string): void {
    this.warn(
      'debug-info-unread',
      this.dwarfElf.source.name,
      `part of its debug information is in ${where}, which ljprof does not read; names come from symbols, and inlined calls may be missing`,
    );
  }

  private attempt<T>(elf: ElfFile, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof LjprofError)) throw error;
      const reason = error.source === undefined ? error.message : 'it could not be read';
      this.warn('binary-damaged', elf.source.name, `${reason}; some names and lines are missing`);
      return undefined;
    }
  }
}
