import type { Cursor } from '../bytes/cursor';
import type { Abbreviation } from './abbreviations';
import { Form } from './constants';
import { type Encoding, readIndirectForm, readValue } from './forms';

/** A debugging information entry, with its values as raw numbers. Its unit gives them meaning. */
export class Entry {
  readonly tag: number;
  private readonly names: readonly number[];
  private forms: readonly number[];
  private readonly values: number[] = [];

  /** The cursor is just past the abbreviation's code. */
  constructor(cursor: Cursor, { tag, names, forms, constants }: Abbreviation, encoding: Encoding) {
    this.tag = tag;
    this.names = names;
    this.forms = forms;
    for (let at = 0; at < forms.length; at++) {
      if (forms[at] === Form.indirect) this.forms = this.forms.with(at, readIndirectForm(cursor));
      this.values.push(constants?.[at] ?? readValue(cursor, this.forms[at], encoding));
    }
  }

  value(attribute: number): number | undefined {
    const at = this.names.indexOf(attribute);
    return at < 0 ? undefined : this.values[at];
  }

  /** 0 if the entry lacks the attribute. */
  form(attribute: number): number {
    const at = this.names.indexOf(attribute);
    return at < 0 ? 0 : this.forms[at];
  }
}
