import { checkLimit, LIMITS } from '../bytes/limits';
import { RecentCache } from '../bytes/recent-cache';
import { Attribute } from './constants';
import type { DebugEntry } from './entry';
import { FunctionIndex } from './functions';
import { LineTable, type SourceLine } from './line-table';
import type { DwarfSections } from './sections';
import { DwarfUnit } from './unit';
import { type Attempt, UnitIndex } from './unit-index';

interface FunctionNames {
  functionFile?: string;
  name?: string;
  linkageName?: string;
  /** Where the function is declared. */
  functionLine?: number;
}

export type DwarfFrame = Readonly<FunctionNames> & SourceLine;

/** A function or an inlined call. */
interface Scope extends Readonly<FunctionNames> {
  readonly call: SourceLine;
}

/** A unit and what has been parsed of it. `null` is a part that it lacks, or that is damaged. */
interface OpenUnit {
  readonly unit: DwarfUnit;
  lines: LineTable | null | undefined;
  functions: FunctionIndex | null | undefined;
}

const CACHED_UNITS = 48;

/** The DWARF of one file. A unit is parsed when an address lands in it. */
export class Dwarf {
  /** Whether a lookup has met a unit whose functions are in a `.dwo` file. */
  hasSplitUnits = false;
  private readonly index: UnitIndex;
  private readonly units = new RecentCache<number, OpenUnit>(CACHED_UNITS, (offset) => ({
    unit: new DwarfUnit(this.sections, offset),
    lines: undefined,
    functions: undefined,
  }));

  constructor(
    private readonly sections: DwarfSections,
    private readonly attempt: Attempt,
  ) {
    this.index = new UnitIndex(sections, attempt);
  }

  /** Innermost first. Where only the line is known, there is one frame and it has no name. */
  framesAt(address: number): DwarfFrame[] {
    this.sections.startLookup();
    const offset = this.index.unitOfAddress(address);
    if (offset === undefined) return [];
    const open = this.units.get(offset);
    const { unit } = open;
    this.hasSplitUnits ||= unit.isSplit;
    if (open.functions === undefined) {
      open.functions = this.attempt(() => new FunctionIndex(unit)) ?? null;
    }

    let place = this.linesOf(open)?.find(address);
    const chain = open.functions?.chainAt(address) ?? [];
    if (chain.length === 0) return place ? [place] : [];
    const frames: DwarfFrame[] = [];

    for (const entryOffset of chain) {
      const scope = this.readScope(open, entryOffset);

      const { name, linkageName, functionFile } = scope;
      // A function may be declared in a header, and a line of that says nothing of this file.
      const functionLine = functionFile === place?.file ? scope.functionLine : undefined;
      frames.push({ name, linkageName, functionLine, file: place?.file, line: place?.line });
      place = scope.call;
    }
    return frames;
  }

  private linesOf(open: OpenUnit): LineTable | null {
    if (open.lines !== undefined) return open.lines;
    const table = open.unit.root.value(Attribute.stmtList);
    return (open.lines =
      table === undefined ? null : (this.attempt(() => new LineTable(open.unit, table)) ?? null));
  }

  private readScope(open: OpenUnit, offset: number): Scope {
    const { unit, lines } = open;
    const entry = unit.entryAt(offset);
    const { name, linkageName, functionFile, functionLine } = this.namesOf(open, entry);
    const file = entry.value(Attribute.callFile);
    const call = {
      file: file === undefined ? undefined : lines?.files.pathOf(file),
      line: entry.value(Attribute.callLine) || undefined,
    };
    return { name, linkageName, functionFile, functionLine, call };
  }

  /** An inlined call points to its abstract function, and that to its declaration in a class. */
  private namesOf(open: OpenUnit, entry: DebugEntry): FunctionNames {
    const names: FunctionNames = {
      name: undefined,
      linkageName: undefined,
      functionFile: undefined,
      functionLine: undefined,
    };
    for (let references = 1; ; references++) {
      const { unit } = open;
      const file = names.functionFile === undefined ? entry.value(Attribute.declFile) : undefined;
      if (file !== undefined) names.functionFile = this.linesOf(open)?.files.pathOf(file);
      names.functionLine ??= entry.value(Attribute.declLine);
      names.linkageName ??=
        unit.stringOf(entry, Attribute.linkageName) ??
        unit.stringOf(entry, Attribute.mipsLinkageName);
      if (!names.linkageName) names.name ??= unit.stringOf(entry, Attribute.name);
      const next =
        unit.referenceOf(entry, Attribute.abstractOrigin) ??
        unit.referenceOf(entry, Attribute.specification);
      if (next === undefined && unit.isPlainC) names.linkageName ??= names.name;
      if (next === undefined || (names.linkageName && names.functionLine && names.functionFile))
        return names;
      checkLimit(LIMITS.references, references);
      if (next < unit.offset || next >= unit.end) {
        open = this.units.get(this.index.unitOfEntry(next) ?? unit.offset);
      }
      entry = open.unit.entryAt(next);
    }
  }
}
