import type { Cursor } from '../bytes/cursor';
import type { Abbreviation } from './abbreviations';
import { Form } from './constants';
import { type Encoding, readIndirectForm, readValue } from './forms';

/**
 * A debugging information entry. A value is read when it is asked for, as a raw number to which
 * its unit gives meaning.
 */
export class DebugEntry {
  readonly tag: number;
  private readonly start: number;

  /** The cursor is just past the abbreviation's code, and others may move it afterwards. */
  constructor(
    private readonly cursor: Cursor,
    private readonly abbreviation: Abbreviation,
    private readonly encoding: Encoding,
  ) {
    this.tag = abbreviation.tag;
    this.start = cursor.offset;
  }

  value(attribute: number): number | undefined {
    const { names, forms, constants } = this.abbreviation;
    const at = names.indexOf(attribute);
    if (at < 0) return undefined;
    if (forms[at] === Form.implicitConst) return constants?.[at];
    return readValue(this.cursorAt(at), forms[at], this.encoding);
  }

  /** 0 if the entry lacks the attribute. */
  form(attribute: number): number {
    const { names, forms } = this.abbreviation;
    const at = names.indexOf(attribute);
    if (at < 0) return 0;
    return forms[at] === Form.indirect ? readIndirectForm(this.cursorAt(at)) : forms[at];
  }

  private cursorAt(wanted: number): Cursor {
    const { cursor } = this;
    const { forms, places } = this.abbreviation;
    let at = wanted < places.length ? wanted : places.length - 1;
    cursor.seek(this.start + places[at]);
    for (; at < wanted; at++) readValue(cursor, forms[at], this.encoding);
    return cursor;
  }
}
