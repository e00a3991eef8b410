// Lines that only add up other lines, and would count their samples twice.

export interface CountedLine {
  readonly text: string;
  /** Its stack's number. */
  readonly stack: number;
  readonly count: number;
}

/** What jit.p calls the VM's states. */
export const JIT_P_STATES: readonly string[] = [
  'Compiled',
  'Interpreted',
  'C code',
  'Garbage Collector',
  'JIT Compiler',
];
const TOTAL_ROW = /^(?:grand )?(?:total|sum):?$/i;
const ZONE = /^[^;:[\]]+$/;
/** jit.p's output is short, and past this nothing is kept. */
const MOST_LINES = 200_000;

/** Follows a text line by line, to tell at its end which lines were sums. */
export class Subtotals {
  /** jit.p splits by states or zones so: a line, and then lines that add up to it. Gone once that fails. */
  private levels?: [CountedLine[], CountedLine[]] = [[], []];
  private owed = 0;
  private sum = 0;
  private last?: CountedLine;

  add(line: CountedLine): void {
    this.sum += this.last?.count ?? 0;
    this.last = line;
    if (!this.levels) return;
    const level = this.levels[Number(this.owed > 0)];
    this.owed = this.owed > 0 ? this.owed - line.count : line.count;
    if (this.owed < 0 || level.push(line) > MOST_LINES) this.levels = undefined;
  }

  /** A spreadsheet's closing row. */
  totalRow(): CountedLine | undefined {
    const { last, sum } = this;
    return last && sum > 0 && TOTAL_ROW.test(last.text) && Math.abs(last.count - sum) <= 1e-9 * sum
      ? last
      : undefined;
  }

  /** The lines of jit.p that name a state or a zone, and not a stack. */
  splitLines(): CountedLine[] {
    const { levels } = this;
    if (!levels || this.owed !== 0 || levels[1].length === 0) return [];
    const states = levels.find((lines) => lines.every(({ text }) => JIT_P_STATES.includes(text)));
    const zones = levels.find((lines, at) => {
      const stacks = levels[1 - at].map(({ text }) => text);
      const frames = new Set(stacks.flatMap((text) => text.split(';')));
      const areZones = lines.every(({ text }) => ZONE.test(text) && !frames.has(text));
      return areZones && stacks.every((text) => /^[^;[]+\.lua:\w+(?:;|$)/.test(text));
    });
    return states ?? zones ?? [];
  }
}
