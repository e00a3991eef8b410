import { damaged } from '../bytes/limits';
import { Attribute, Form } from './constants';
import type { DebugEntry } from './entry';
import type { DwarfUnit } from './unit';

export type RangeVisitor = (start: number, end: number) => void;

const enum RangeKind {
  end = 0,
  baseIndex = 1,
  indexToIndex = 2,
  indexAndLength = 3,
  offsetPair = 4,
  base = 5,
  startToEnd = 6,
  startAndLength = 7,
}

/** Visits the ranges of an entry's code, less those that are empty or that the linker dropped. */
export function forEachRange(unit: DwarfUnit, entry: DebugEntry, visit: RangeVisitor): void {
  const visitLive: RangeVisitor = (start, end) => {
    if (start < end && unit.sections.isCode(start)) visit(start, end);
  };
  const list = entry.value(Attribute.ranges);
  if (list === undefined) {
    const start = unit.addressOf(entry, Attribute.lowPc);
    const length = entry.value(Attribute.highPc);
    if (start === undefined || length === undefined) return;
    visitLive(start, unit.addressOf(entry, Attribute.highPc) ?? start + length);
  } else if (unit.encoding.version < 5) {
    readPairs(unit, list, visitLive);
  } else {
    const isIndex = entry.form(Attribute.ranges) === Form.rnglistx;
    readRangeList(unit, isIndex ? offsetOfList(unit, list) : list, visitLive);
  }
}

function offsetOfList(unit: DwarfUnit, index: number): number {
  const { offsetSize } = unit.encoding;
  const base = unit.rangeListsOffset;
  return base + unit.sections.seek('rnglists', base + index * offsetSize).uint(offsetSize);
}

/** `.debug_ranges`, of DWARF 2 to 4. */
function readPairs(unit: DwarfUnit, offset: number, visit: RangeVisitor): void {
  const { addressSize } = unit.encoding;
  const newBaseMark = addressSize === 8 ? -1 : 0xffffffff;
  const cursor = unit.sections.seek('ranges', offset);
  let base = unit.baseAddress;
  for (;;) {
    unit.sections.countSteps(1);
    const start = cursor.address(addressSize);
    const end = cursor.address(addressSize);
    if (start === 0 && end === 0) return;
    if (start === newBaseMark) base = end;
    else if (base === 0 || unit.sections.isCode(base)) visit(base + start, base + end);
  }
}

/** `.debug_rnglists`, of DWARF 5. */
function readRangeList(unit: DwarfUnit, offset: number, visit: RangeVisitor): void {
  const cursor = unit.sections.seek('rnglists', offset);
  const address = (): number => cursor.address(unit.encoding.addressSize);
  const indexed = (): number => unit.indexedAddress(cursor.uleb());
  let base = unit.baseAddress;
  // A base of 0 is the unit's way to say that offsets are whole addresses; one in a list is dead.
  let isBaseLive = true;
  for (let kind = cursor.u8(); kind !== RangeKind.end; kind = cursor.u8()) {
    unit.sections.countSteps(1);
    if (kind === RangeKind.offsetPair) {
      const start = base + cursor.uleb();
      const end = base + cursor.uleb();
      if (isBaseLive) visit(start, end);
    } else if (kind === RangeKind.base || kind === RangeKind.baseIndex) {
      base = kind === RangeKind.base ? address() : indexed();
      isBaseLive = unit.sections.isCode(base);
    } else if (kind === RangeKind.startAndLength || kind === RangeKind.indexAndLength) {
      const start = kind === RangeKind.startAndLength ? address() : indexed();
      visit(start, start + cursor.uleb());
    } else if (kind === RangeKind.startToEnd) {
      visit(address(), address());
    } else if (kind === RangeKind.indexToIndex) {
      visit(indexed(), indexed());
    } else {
      throw damaged(`.debug_rnglists has the unknown kind of range ${kind}`);
    }
  }
}
