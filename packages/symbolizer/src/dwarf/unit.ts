import type { Cursor } from '../bytes/cursor';
import { damaged } from '../bytes/limits';
import { AbbreviationTable } from './abbreviations';
import { Attribute, Form } from './constants';
import { Entry } from './entry';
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
export class Unit {
  readonly encoding: Encoding;
  readonly abbreviations: AbbreviationTable;
  readonly rootOffset: number;
  readonly root: Entry;
  readonly end: number;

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
    this.root = this.entryAt(this.rootOffset);
  }

  /** Whether its functions are described in a `.dwo` file. */
  get isSplit(): boolean {
    return Boolean(this.root.form(Attribute.dwoName) || this.root.form(Attribute.gnuDwoName));
  }

  /** Whether its names are the linker's too, unless an entry says otherwise. */
  get isPlainC(): boolean {
    return UNMANGLED_LANGUAGES.includes(this.root.value(Attribute.language) ?? 0);
  }

  /** From an offset in `.debug_info` to the unit's end. */
  cursorAt(offset: number): Cursor {
    if (offset < this.rootOffset) throw damaged("a reference points into a unit's header");
    return this.sections.cursor('info', offset, this.end);
  }

  entryAt(offset: number): Entry {
    const cursor = this.cursorAt(offset);
    return new Entry(cursor, this.abbreviations.get(cursor.uleb()), this.encoding);
  }

  /** Undefined if the entry lacks the attribute, or its value is no address. */
  addressOf(entry: Entry, attribute: number): number | undefined {
    const form = entry.form(attribute);
    if (form === Form.addr) return entry.value(attribute);
    return isAddressIndex(form) ? this.indexedAddress(entry.value(attribute) ?? 0) : undefined;
  }

  indexedAddress(index: number): number {
    const { addressSize } = this.encoding;
    const base = this.root.value(Attribute.addrBase) ?? this.root.value(Attribute.gnuAddrBase) ?? 0;
    return this.sections.cursor('addr', base + index * addressSize).address(addressSize);
  }

  /** An offset in `.debug_info`. Undefined if the entry lacks it, or it points to another file. */
  referenceOf(entry: Entry, attribute: number): number | undefined {
    const form = entry.form(attribute);
    const value = entry.value(attribute) ?? 0;
    if (form === Form.refAddr) return value;
    return form >= Form.ref1 && form <= Form.refUdata ? this.offset + value : undefined;
  }

  stringOf(entry: Entry, attribute: number): string | undefined {
    return this.decodeString(entry.form(attribute), entry.value(attribute) ?? 0, 'info');
  }

  /** `home` is the section that held the value. Undefined if the string is in another file. */
  decodeString(form: number, value: number, home: SectionName): string | undefined {
    if (form === Form.string) return this.sections.string(home, value);
    if (form === Form.strp) return this.sections.string('str', value);
    if (form === Form.lineStrp) return this.sections.string('line_str', value);
    if (!isStringIndex(form)) return undefined;
    const { offsetSize } = this.encoding;
    const base = this.root.value(Attribute.strOffsetsBase) ?? 2 * offsetSize;
    const offset = this.sections.cursor('str_offsets', base + value * offsetSize).uint(offsetSize);
    return this.sections.string('str', offset);
  }
}
