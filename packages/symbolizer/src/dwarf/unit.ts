import type { Cursor } from '../bytes/cursor';
import { damaged } from '../bytes/limits';
import { AbbreviationTable } from './abbreviations';
import { Attribute, Form } from './constants';
import { DebugEntry } from './entry';
import { checkEncoding, type Encoding, takeContribution } from './forms';
import type { DwarfSections, SectionName } from './sections';

const enum UnitType {
  type = 2,
  skeleton = 4,
  splitCompile = 5,
  splitType = 6,
}

/** C89, C, C99, C11, C17 and assembly. */
const UNMANGLED_LANGUAGES = [0x01, 0x02, 0x0c, 0x1d, 0x2c, 0x8001];

const isAddressIndex = (form: number): boolean =>
  form === Form.addrx || form === Form.gnuAddrIndex || (form >= Form.addrx1 && form <= Form.addrx4);

const isStringIndex = (form: number): boolean =>
  form === Form.strx || (form >= Form.strx1 && form <= Form.strx4);

/** A unit's header and root entry, and the meaning of values within it. */
export class DwarfUnit {
  readonly encoding: Encoding;
  readonly abbreviations: AbbreviationTable;
  private readonly rootOffset: number;
  readonly root: DebugEntry;
  readonly end: number;
  /** Whether its functions are described in a `.dwo` file. */
  readonly isSplit: boolean;
  /** Whether its names are the linker's too, unless an entry says otherwise. */
  readonly isPlainC: boolean;
  /** Where its parts of the tables of addresses, lists of ranges and strings start. */
  private readonly addressesOffset: number;
  readonly rangeListsOffset: number;
  private readonly stringsOffset: number;
  /** Its entries share it. */
  private readonly cursor: Cursor;
  private base: number | undefined = undefined;

  constructor(
    readonly sections: DwarfSections,
    readonly offset: number,
  ) {
    const { body, offsetSize } = takeContribution(sections.cursor('info', offset));
    this.end = body.offset + body.remaining;
    const version = body.u16();
    const type = version >= 5 ? body.u8() : 0;
    let addressSize = version >= 5 ? body.u8() : 0;
    const abbreviationsOffset = body.uint(offsetSize);
    if (version < 5) addressSize = body.u8();
    if (type === UnitType.skeleton || type === UnitType.splitCompile) body.skip(8);
    if (type === UnitType.type || type === UnitType.splitType) body.skip(8 + offsetSize);
    this.encoding = checkEncoding({ version, addressSize, offsetSize });
    this.abbreviations = new AbbreviationTable(sections, abbreviationsOffset, this.encoding);
    this.rootOffset = body.offset;
    this.cursor = body;
    const root = (this.root = this.entryAt(this.rootOffset));
    this.isSplit = Boolean(root.form(Attribute.dwoName) || root.form(Attribute.gnuDwoName));
    this.isPlainC = UNMANGLED_LANGUAGES.includes(root.value(Attribute.language) ?? 0);
    this.addressesOffset = root.value(Attribute.addrBase) ?? root.value(Attribute.gnuAddrBase) ?? 0;
    this.rangeListsOffset = root.value(Attribute.rnglistsBase) ?? 0;
    this.stringsOffset = root.value(Attribute.strOffsetsBase) ?? 2 * offsetSize;
  }

  /** What its lists of ranges count from. */
  get baseAddress(): number {
    return (this.base ??= this.addressOf(this.root, Attribute.lowPc) ?? 0);
  }

  /** From the root entry to the unit's end. */
  entries(): Cursor {
    return this.sections.cursor('info', this.rootOffset, this.end);
  }

  entryAt(offset: number): DebugEntry {
    if (offset < this.rootOffset) throw damaged("a reference points into a unit's header");
    const code = this.cursor.seek(offset).uleb();
    return new DebugEntry(this.cursor, this.abbreviations.get(code), this.encoding);
  }

  /** Undefined if the entry lacks the attribute, or its value is no address. */
  addressOf(entry: DebugEntry, attribute: number): number | undefined {
    const form = entry.form(attribute);
    if (form === Form.addr) return entry.value(attribute);
    return isAddressIndex(form) ? this.indexedAddress(entry.value(attribute) ?? 0) : undefined;
  }

  indexedAddress(index: number): number {
    const { addressSize } = this.encoding;
    const offset = this.addressesOffset + index * addressSize;
    return this.sections.seek('addr', offset).address(addressSize);
  }

  /** An offset in `.debug_info`. Undefined if the entry lacks it, or it points to another file. */
  referenceOf(entry: DebugEntry, attribute: number): number | undefined {
    const form = entry.form(attribute);
    if (form === 0) return undefined;
    const value = entry.value(attribute) ?? 0;
    if (form === Form.refAddr) return value;
    return form >= Form.ref1 && form <= Form.refUdata ? this.offset + value : undefined;
  }

  stringOf(entry: DebugEntry, attribute: number): string | undefined {
    const value = entry.value(attribute);
    return value === undefined ? value : this.decodeString(entry.form(attribute), value, 'info');
  }

  /** `home` is the section that held the value. Undefined if the string is in another file. */
  decodeString(form: number, value: number, home: SectionName): string | undefined {
    if (form === Form.string) return this.sections.string(home, value);
    if (form === Form.strp) return this.sections.string('str', value);
    if (form === Form.lineStrp) return this.sections.string('line_str', value);
    if (!isStringIndex(form)) return undefined;
    const { offsetSize } = this.encoding;
    const table = this.sections.seek('str_offsets', this.stringsOffset + value * offsetSize);
    return this.sections.string('str', table.uint(offsetSize));
  }
}
