import type { Cursor } from '../bytes/cursor';
import { checkLimit, damaged, LIMITS } from '../bytes/limits';
import { Attribute, Form } from './constants';
import { type Encoding, readVariableValue, sizeOfForm, VARIABLE_SIZE } from './forms';
import type { DwarfSections } from './sections';

/** The shape that many entries share. */
export interface Abbreviation {
  readonly tag: number;
  readonly hasChildren: boolean;
  /** Whether its entries have addresses. */
  readonly hasCode: boolean;
  readonly names: readonly number[];
  readonly forms: readonly number[];
  /** Where each value starts in an entry, for as long as the sizes before it are fixed. */
  readonly places: readonly number[];
  /** By position, the values that stand in the abbreviation itself. */
  readonly constants?: readonly number[];
  /** How to pass an entry: bytes to skip, and then pairs of a form of variable size and more bytes. */
  readonly skips: readonly number[];
}

export function skipEntry(cursor: Cursor, { skips }: Abbreviation, encoding: Encoding): void {
  cursor.skip(skips[0]);
  for (let step = 1; step < skips.length; step += 2) {
    readVariableValue(cursor, skips[step], encoding);
    cursor.skip(skips[step + 1]);
  }
}

/** A unit's abbreviations, read only as far as the highest code that is asked for. */
export class AbbreviationTable {
  /** Those read so far. Codes count up from 1, so it is dense. */
  private readonly byCode: (Abbreviation | undefined)[] = [undefined];
  private count = 0;
  /** Where the unread part starts. */
  private offset: number;

  constructor(
    private readonly sections: DwarfSections,
    offset: number,
    private readonly encoding: Encoding,
  ) {
    this.offset = offset;
  }

  get(code: number): Abbreviation {
    return this.byCode[code] ?? this.readUpTo(code);
  }

  private readUpTo(wanted: number): Abbreviation {
    const cursor = this.sections.cursor('abbrev', this.offset);
    for (let code = cursor.uleb(); code !== 0; code = cursor.uleb()) {
      checkLimit(LIMITS.abbreviations, ++this.count);
      const abbreviation = this.read(cursor);
      this.byCode[code] = abbreviation;
      this.offset = cursor.offset;
      if (code === wanted) return abbreviation;
    }
    throw damaged(`.debug_abbrev lacks the code ${wanted}`);
  }

  private read(cursor: Cursor): Abbreviation {
    const tag = cursor.uleb();
    const hasChildren = cursor.u8() !== 0;
    const names: number[] = [];
    const forms: number[] = [];
    const places: number[] = [];
    const skips = [0];
    let constants: number[] | undefined;
    let hasCode = false;
    for (;;) {
      const name = cursor.uleb();
      const form = cursor.uleb();
      if (name === 0 && form === 0) break;
      if (form === Form.implicitConst) (constants ??= [])[names.length] = cursor.sleb();
      hasCode ||= name === Attribute.highPc || name === Attribute.ranges;
      checkLimit(LIMITS.attributes, names.push(name));
      forms.push(form);
      if (skips.length === 1) places.push(skips[0]);
      const size = sizeOfForm(form, this.encoding);
      if (size === VARIABLE_SIZE) skips.push(form, 0);
      else skips[skips.length - 1] += size;
    }
    this.sections.countSteps(1 + names.length);
    return { tag, hasChildren, hasCode, names, forms, places, constants, skips };
  }
}
