import type { Cursor } from '../bytes/cursor';
import { damaged } from '../bytes/limits';
import { Form } from './constants';

/** What the size of a value depends on. */
export interface Encoding {
  readonly version: number;
  readonly addressSize: number;
  /** 4, or 8 in 64-bit DWARF. */
  readonly offsetSize: number;
}

export const VARIABLE_SIZE = -1;

const LONG_LENGTH_MARK = 0xffffffff;

const FORMS_BY_SIZE: Readonly<Record<number, readonly number[]>> = {
  0: [Form.flagPresent, Form.implicitConst],
  1: [Form.data1, Form.flag, Form.ref1, Form.strx1, Form.addrx1],
  2: [Form.data2, Form.ref2, Form.strx2, Form.addrx2],
  3: [Form.strx3, Form.addrx3],
  4: [Form.data4, Form.ref4, Form.refSup4, Form.strx4, Form.addrx4],
  8: [Form.data8, Form.ref8, Form.refSig8, Form.refSup8],
  16: [Form.data16],
};
const FIXED_SIZES = new Int8Array(Form.addrx4 + 1).fill(VARIABLE_SIZE);
for (const [size, forms] of Object.entries(FORMS_BY_SIZE)) {
  for (const form of forms) FIXED_SIZES[form] = Number(size);
}

/** Passes a unit, a line table or a set of ranges, each of which starts with its length. */
export function takeContribution(section: Cursor): { body: Cursor; offsetSize: number } {
  const length = section.u32();
  return length === LONG_LENGTH_MARK
    ? { body: section.take(section.uint(8)), offsetSize: 8 }
    : { body: section.take(length), offsetSize: 4 };
}

export function checkEncoding(encoding: Encoding): Encoding {
  const { version, addressSize } = encoding;
  if (version < 2 || version > 5) throw damaged(`DWARF version ${version} is unknown`);
  if (addressSize !== 4 && addressSize !== 8)
    throw damaged(`an address of ${addressSize} bytes is not read`);
  return encoding;
}

export function sizeOfForm(form: number, encoding: Encoding): number {
  switch (form) {
    case Form.strp:
    case Form.secOffset:
    case Form.lineStrp:
    case Form.strpSup:
    case Form.gnuRefAlt:
    case Form.gnuStrpAlt:
      return encoding.offsetSize;
    case Form.addr:
      return encoding.addressSize;
    case Form.refAddr:
      return encoding.version === 2 ? encoding.addressSize : encoding.offsetSize;
    default:
      return form < FIXED_SIZES.length ? FIXED_SIZES[form] : VARIABLE_SIZE;
  }
}

/** A value as a number. A string gives its offset, to be decoded if it is wanted; a block gives 0. */
export function readValue(cursor: Cursor, form: number, encoding: Encoding): number {
  const size = sizeOfForm(form, encoding);
  if (size === VARIABLE_SIZE) return readVariableValue(cursor, form, encoding);
  if (form === Form.addr) return cursor.address(size);
  return size === 0 || size > 8 ? skipBlock(cursor, size) : cursor.uint(size);
}

export function readVariableValue(cursor: Cursor, form: number, encoding: Encoding): number {
  switch (form) {
    case Form.exprloc:
    case Form.block:
      return skipBlock(cursor, cursor.uleb());
    case Form.string: {
      const { offset } = cursor;
      cursor.skipString();
      return offset;
    }
    case Form.block1:
      return skipBlock(cursor, cursor.u8());
    case Form.block2:
      return skipBlock(cursor, cursor.u16());
    case Form.block4:
      return skipBlock(cursor, cursor.u32());
    case Form.sdata:
      return cursor.sleb();
    case Form.udata:
    case Form.refUdata:
    case Form.strx:
    case Form.addrx:
    case Form.loclistx:
    case Form.rnglistx:
    case Form.gnuAddrIndex:
    case Form.gnuStrIndex:
      return cursor.uleb();
    case Form.indirect:
      return readValue(cursor, readIndirectForm(cursor), encoding);
    default:
      throw damaged(`${cursor.region.name} has the unknown form 0x${form.toString(16)}`);
  }
}

export function readIndirectForm(cursor: Cursor): number {
  const form = cursor.uleb();
  if (form === Form.indirect) throw damaged('an indirect form names itself');
  return form;
}

function skipBlock(cursor: Cursor, length: number): 0 {
  cursor.skip(length);
  return 0;
}
