import { formatCount, LjprofError, type Warning, withRoom } from '@ljprof/base';
import { MAX_STACK_DEPTH, UNKNOWN_FRAME } from '@ljprof/dump';
import {
  type Frame,
  type Metric,
  NO_STACK,
  OWN_METRICS,
  type Profile,
  StackBuilder,
} from '@ljprof/profile';
import { asJitP } from './jit-p';
import { LineSplitter, MAX_LINE_LENGTH } from './lines';
import { ownFrame, stockFrame } from './names';
import { hasMemoryLayout, toProfileTables, type WrittenStacks } from './stacks';
import { type FoldedLine, isFiller, parseLine, TOO_LARGE } from './syntax';

/** Frames in a line, which holds a Lua stack and a host stack. */
export const MAX_DEPTH = 2 * MAX_STACK_DEPTH;

const MOST_DECIMALS = 9;
const TOTAL_ROW = /^(?:grand )?(?:total|sum):?$/i;
/** `1 234` may be one count, or the end of a name such as `worker 1` and then its count. */
const GROUPED_COUNT = /\s[1-9]\d{0,2} \d{3}$/;
const TOO_LONG = `is longer than ${MAX_LINE_LENGTH >> 20} MiB`;
const TOO_DEEP = `has more than ${MAX_DEPTH} frames`;

/**
 * Reads folded text in UTF-8. The text does not say what it counts. That is
 * `metric` if given; else `alloc_space` if its stacks are laid out as our memory profiles are; else
 * `samples`.
 */
export class FoldedReader {
  private readonly splitter = new LineSplitter((line) => this.readLine(line));
  private readonly ownNames = new Map<string, number>();
  private readonly stockNames = new Map<string, number>();
  private readonly frames: (Frame | undefined)[] = [];
  private readonly stacks = new StackBuilder();
  private counts = new Float64Array(64);
  private stackless = 0;
  private sum = 0;
  /** The last line, if it adds up all those before it, as a spreadsheet's closing row does. */
  private totalRow?: { readonly stack: number; readonly count: number };
  /** The most that a count has had after its point. */
  private decimals = 0;
  /** The first line that may have its count in groups of digits. */
  private groupedLine?: number;
  private lineNumber = 0;
  private skipped?: { readonly line: number; readonly fault: string; count: number };

  constructor(
    private readonly name: string,
    private readonly options: { readonly metric?: Metric } = {},
  ) {}

  push(chunk: Uint8Array): void {
    this.splitter.push(chunk);
  }

  end(): Profile {
    const endedLines = this.lineNumber;
    this.splitter.end();
    if (this.stacks.size === 0 && this.skipped !== undefined) {
      const { line, fault } = this.skipped;
      const code = [TOO_LARGE, TOO_LONG, TOO_DEEP].includes(fault) ? 'over-limit' : 'not-a-dump';
      const message = `neither a dump nor readable folded text: line ${line} ${fault}`;
      throw new LjprofError(code, message, { source: this.name });
    }
    if (this.totalRow) this.counts[this.totalRow.stack] -= this.totalRow.count;
    const factor = this.scaleToWholeNumbers();
    const literal: WrittenStacks = {
      frames: this.frames,
      stacks: this.stacks.finish(),
      counts: this.counts.subarray(0, this.stacks.size),
    };
    const written = asJitP(literal) ?? literal;
    const metric = this.options.metric ?? (hasMemoryLayout(written) ? 'alloc_space' : 'samples');
    const warnings = this.warnings(metric, endedLines, factor);
    return {
      kind: OWN_METRICS.get(metric)?.kind ?? 'other',
      ...toProfileTables(written, metric),
      dumps: [],
      inputs: [{ name: this.name, format: 'folded', complete: this.skipped === undefined }],
      warnings,
    };
  }

  private readLine(text: string | undefined): void {
    this.lineNumber++;
    if (text === undefined) return this.skip(TOO_LONG);
    if (isFiller(text)) return;
    const line = parseLine(text);
    if (typeof line === 'string') return this.skip(line);
    this.add(line);
    if (GROUPED_COUNT.test(text.trimEnd().slice(-8))) this.groupedLine ??= this.lineNumber;
  }

  private add({ stack: text, count, stock }: FoldedLine): void {
    // A sample with no frames, and a function with no symbol, have one name.
    const names = text === UNKNOWN_FRAME.name ? [''] : text.split(';', MAX_DEPTH + 1);
    if (names.length > MAX_DEPTH) return this.skip(TOO_DEEP);
    let stack = NO_STACK;
    for (const name of names) stack = this.stacks.child(stack, this.intern(name, stock));
    this.counts = withRoom(this.counts, this.stacks.size);
    this.counts[stack] += count;
    while (this.decimals < MOST_DECIMALS && Number(count.toFixed(this.decimals)) !== count)
      this.decimals++;
    const isTotal = TOTAL_ROW.test(text) && Math.abs(count - this.sum) < 1e-9 * count;
    this.totalRow = isTotal ? { stack, count } : undefined;
    this.sum += count;
    if (text === '') this.stackless += count;
  }

  /** Sums of whole numbers are exact, and so the same in any order. Returns the factor. */
  private scaleToWholeNumbers(): number {
    if (this.decimals === 0) return 1;
    const room = Number.MAX_SAFE_INTEGER / this.counts.reduce((sum, count) => sum + count, 0);
    const factor = 10 ** Math.max(0, Math.min(this.decimals, Math.floor(Math.log10(room))));
    this.counts = this.counts.map((count) => Math.round(count * factor));
    return factor;
  }

  private intern(name: string, stock: boolean): number {
    const names = stock ? this.stockNames : this.ownNames;
    const known = names.get(name);
    if (known !== undefined) return known;
    // A copy, since a slice of a line keeps the whole line alive.
    const copy = structuredClone(name);
    names.set(copy, this.frames.length);
    return this.frames.push(copy === '' ? undefined : (stock ? stockFrame : ownFrame)(copy)) - 1;
  }

  private skip(fault: string): void {
    this.skipped ??= { line: this.lineNumber, fault, count: 0 };
    this.skipped.count++;
  }

  private warnings(metric: Metric, endedLines: number, factor: number): Warning[] {
    const warnings: Warning[] = [];
    const warn = (code: string, message: string): void => {
      warnings.push({ code, message, source: this.name });
    };
    if (this.skipped !== undefined) {
      const { line, fault, count } = this.skipped;
      const others = count > 1 ? `, as were ${count - 1} more after it` : '';
      if (line > endedLines) warn('cut', `cut short inside line ${line}, which was skipped`);
      else warn('damaged', `line ${line} ${fault}; it was skipped${others}`);
    }
    if (this.groupedLine !== undefined) {
      const advice = 'if they are one count, write it with no space';
      warn(
        'two-numbers',
        `line ${this.groupedLine} ends in two numbers, and the first was read as part of a name; ${advice}`,
      );
    }
    if (this.stackless > 0) {
      const cause = 'the stock parser prints none for a trace';
      warn('no-stack', `samples with no stack (${this.stackless}) count as [unknown]; ${cause}`);
    }
    if (factor > 1)
      warn(
        'scaled',
        `some counts have fractions, so all were multiplied by ${formatCount(factor)}`,
      );
    if (this.options.metric === undefined && metric !== 'samples') {
      const advice = 'if it counts something else, name that with --metric';
      warn('assumed-metric', `folded memory stacks were read as ${metric}; ${advice}`);
    }
    return warnings;
  }
}
