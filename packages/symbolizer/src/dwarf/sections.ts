import { Cursor, type ByteRegion } from '../bytes/cursor';
import { checkLimit, LIMITS } from '../bytes/limits';

export type SectionName =
  | 'abbrev'
  | 'addr'
  | 'aranges'
  | 'info'
  | 'line'
  | 'line_str'
  | 'ranges'
  | 'rnglists'
  | 'str'
  | 'str_offsets';

/** What the units of one file share. */
export class DwarfSections {
  private readonly opened = new Map<SectionName, ByteRegion | Error>();
  private readonly shared = new Map<SectionName, Cursor>();
  private steps = 0;

  /** `isCode` tells live addresses from those that the linker leaves for code that it dropped. */
  constructor(
    private readonly open: (name: SectionName) => ByteRegion,
    readonly isCode: (address: number) => boolean,
  ) {}

  /** A section is opened, and so perhaps decompressed, once: when it is first read. */
  cursor(name: SectionName, offset = 0, endOffset?: number): Cursor {
    let region = this.opened.get(name);
    if (region === undefined) {
      try {
        region = this.open(name);
      } catch (error) {
        region = error as Error;
      }
      this.opened.set(name, region);
    }
    if (region instanceof Error) throw region;
    return new Cursor(region, offset, endOffset);
  }

  /** A cursor that is good until the next call for its section. It is mostly on the right page. */
  seek(name: SectionName, offset: number): Cursor {
    let cursor = this.shared.get(name);
    if (cursor === undefined) this.shared.set(name, (cursor = this.cursor(name)));
    return cursor.seek(offset);
  }

  string(name: SectionName, offset: number): string {
    const text = this.seek(name, offset).string();
    this.countSteps(text.length);
    return text;
  }

  get isExhausted(): boolean {
    return this.steps > LIMITS.steps.most;
  }

  startLookup(): void {
    this.steps = 0;
  }

  /** Counts work on tables that entries can share, which the file's size therefore does not bound. */
  countSteps(steps: number): void {
    checkLimit(LIMITS.steps, (this.steps += steps));
  }
}
