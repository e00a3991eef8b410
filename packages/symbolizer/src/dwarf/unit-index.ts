import { floorIndex } from '@ljprof/base';
import { checkLimit, LIMITS } from '../bytes/limits';
import { RangeIndex } from '../bytes/range-index';
import { Attribute, Tag } from './constants';
import { checkEncoding, takeContribution } from './forms';
import { LineTable } from './line-table';
import { forEachRange, type RangeVisitor } from './ranges';
import type { DwarfSections } from './sections';
import { DwarfUnit } from './unit';

/** Runs a read that may meet damage. If it does, that is reported and the result is undefined. */
export type Attempt = <T>(read: () => T) => T | undefined;

/** Finds the unit of an address or of an entry. Each of its tables is made when first needed. */
export class UnitIndex {
  private listed?: RangeIndex;
  private unlisted?: RangeIndex;
  private readonly listedUnits = new Set<number>();
  private offsets?: number[];

  constructor(
    private readonly sections: DwarfSections,
    private readonly attempt: Attempt,
  ) {}

  /** clang writes no `.debug_aranges`, so in a program of mixed parts it lists only some units. */
  unitOfAddress(address: number): number | undefined {
    return (
      (this.listed ??= this.readAranges()).find(address) ??
      (this.unlisted ??= this.readUnlistedUnits()).find(address)
    );
  }

  unitOfEntry(offset: number): number | undefined {
    const offsets = this.unitOffsets();
    return offsets[floorIndex(offsets, offset)];
  }

  private readAranges(): RangeIndex {
    const index = new RangeIndex();
    this.attempt(() => {
      const section = this.sections.cursor('aranges');
      while (section.remaining > 0) {
        const setOffset = section.offset;
        const { body, offsetSize } = takeContribution(section);
        if (body.remaining === 0) return;
        const version = body.u16();
        const unit = body.uint(offsetSize);
        const { addressSize } = checkEncoding({ version, offsetSize, addressSize: body.u8() });
        body.skip(1); // The size of a segment selector.
        const pairSize = 2 * addressSize;
        body.skip((setOffset - body.offset) & (pairSize - 1));
        while (body.remaining >= pairSize) {
          this.sections.countSteps(1);
          const start = body.address(addressSize);
          const length = body.uint(addressSize);
          if (length === 0 || !this.sections.isCode(start)) continue;
          index.add(start, start + length, unit);
          this.listedUnits.add(unit);
        }
      }
    });
    return index;
  }

  private readUnlistedUnits(): RangeIndex {
    const index = new RangeIndex();
    for (const offset of this.unitOffsets()) {
      if (this.listedUnits.has(offset)) continue;
      this.attempt(() => this.visitUnit(offset, (start, end) => index.add(start, end, offset)));
      if (this.sections.isExhausted) break;
    }
    return index;
  }

  private visitUnit(offset: number, visit: RangeVisitor): void {
    const unit = new DwarfUnit(this.sections, offset);
    const { root } = unit;
    if (root.form(Attribute.ranges) || root.form(Attribute.highPc)) {
      return forEachRange(unit, root, visit);
    }
    // DWARF 2 has no way to give the ranges of a unit in several sections, but its lines do.
    const lines = root.value(Attribute.stmtList);
    if (lines !== undefined && root.tag === Tag.compileUnit)
      new LineTable(unit, lines).forEachRange(visit);
  }

  private unitOffsets(): number[] {
    if (this.offsets) return this.offsets;
    const offsets: number[] = (this.offsets = []);
    this.attempt(() => {
      const section = this.sections.cursor('info');
      while (section.remaining > 0) {
        const { offset } = section;
        if (takeContribution(section).body.remaining === 0) return;
        checkLimit(LIMITS.units, offsets.push(offset));
      }
    });
    return offsets;
  }
}
