// Columns of whole numbers as text. A number takes one character for each five bits, and a run of
// equal numbers, or of equal steps, is written once: the positions of a million samples take a few.

/** Nothing here needs an escape in JSON or HTML. */
const DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';
/** A digit of this or more has another after it. */
const BASE = 32;
const CODE_OF_DIGIT = new TextEncoder().encode(DIGITS);
const DIGIT_OF_CODE = new Uint8Array(128);
CODE_OF_DIGIT.forEach((code, digit) => (DIGIT_OF_CODE[code] = digit));

/** So that a step between two numbers, with its sign and the mark of a run, is still exact. */
const LARGEST = 2 ** 49;
/** A clock's milliseconds may have microseconds. */
const SCALES = [1, 1000];
const CHARACTERS_IN_A_PIECE = 8192;
const pieceCodes = new Uint8Array(CHARACTERS_IN_A_PIECE);
const decoder = new TextDecoder();

export interface NumberText {
  readonly length: number;
  /** What each number was multiplied by, to make it whole. */
  readonly scale: number;
  /** Whether the text holds the step from each number to the next. */
  readonly steps: boolean;
  readonly pieces: readonly string[];
}

function isWholeAt(scale: number, numbers: ArrayLike<number>): boolean {
  for (let at = 0; at < numbers.length; at++) {
    const whole = Math.round(numbers[at] * scale);
    if (whole / scale !== numbers[at] || Math.abs(whole) > LARGEST) return false;
  }
  return true;
}

/** Turns numbers into digits, or with no `pieces` only counts those. */
class Speller {
  size = 0;

  constructor(private readonly pieces?: string[]) {}

  /** Each value becomes itself times 4, plus 2 if it is negative, plus 1 if its repeats follow. */
  spell(numbers: ArrayLike<number>, scale: number, steps: boolean): this {
    let base = 0;
    let value = 0;
    let repeats = 0;
    for (let at = 0; at < numbers.length; at++) {
      const whole = scale === 1 ? numbers[at] : Math.round(numbers[at] * scale);
      if (whole - base !== value) {
        this.addRun(value, repeats);
        value = whole - base;
        repeats = 0;
      }
      repeats++;
      if (steps) base = whole;
    }
    this.addRun(value, repeats);
    this.endPiece(this.size % CHARACTERS_IN_A_PIECE);
    return this;
  }

  private addRun(value: number, repeats: number): void {
    if (repeats === 0) return;
    this.addNumber(4 * Math.abs(value) + (value < 0 ? 2 : 0) + (repeats > 1 ? 1 : 0));
    if (repeats > 1) this.addNumber(repeats);
  }

  private addNumber(number: number): void {
    for (; number >= BASE; number = Math.floor(number / BASE))
      this.addDigit(BASE + (number & (BASE - 1)));
    this.addDigit(number);
  }

  private addDigit(digit: number): void {
    const at = this.size++ % CHARACTERS_IN_A_PIECE;
    if (!this.pieces) return;
    pieceCodes[at] = CODE_OF_DIGIT[digit];
    if (at === CHARACTERS_IN_A_PIECE - 1) this.endPiece(CHARACTERS_IN_A_PIECE);
  }

  private endPiece(length: number): void {
    this.pieces?.push(decoder.decode(pieceCodes.subarray(0, length)));
  }
}

/** `undefined` if some number has a fraction, or is too large. */
export function toNumberText(numbers: ArrayLike<number>): NumberText | undefined {
  const scale = SCALES.find((candidate) => isWholeAt(candidate, numbers));
  if (scale === undefined) return undefined;
  const sizeWith = (steps: boolean): number => new Speller().spell(numbers, scale, steps).size;
  const steps = sizeWith(true) < sizeWith(false);
  const pieces: string[] = [];
  new Speller(pieces).spell(numbers, scale, steps);
  return { length: numbers.length, scale, steps, pieces };
}

type NumberList = { [index: number]: number };

/** Reads a text piece by piece, so that V8 has optimized it after the first few. */
class NumberReader {
  private filled = 0;
  /** The digits so far of a number that goes on in the next piece. */
  private unfinished = '';
  /** Whether the next number is how often `value` is repeated. */
  private isRun = false;
  private value = 0;
  /** What the next value is added to: the last number if the text holds steps, and else 0. */
  private base = 0;

  constructor(
    private readonly column: NumberList,
    private readonly text: NumberText,
  ) {}

  read(piece: string): void {
    const digits = this.unfinished + piece;
    let start = 0;
    let number = 0;
    let weight = 1;
    for (let at = 0; at < digits.length; at++) {
      const digit = DIGIT_OF_CODE[digits.charCodeAt(at)];
      number += (digit & (BASE - 1)) * weight;
      weight *= BASE;
      if (digit >= BASE) continue;
      this.take(number);
      start = at + 1;
      number = 0;
      weight = 1;
    }
    this.unfinished = digits.slice(start);
  }

  private take(number: number): void {
    if (this.isRun) {
      this.isRun = false;
      return this.repeat(number);
    }
    // The low bits of a large number outlast its cut to 32.
    this.value = ((number - (number & 3)) / 4) * (1 - (number & 2));
    this.isRun = (number & 1) === 1;
    if (!this.isRun) this.repeat(1);
  }

  private repeat(count: number): void {
    const { column, value, filled } = this;
    const { scale, steps } = this.text;
    const step = steps ? value : 0;
    let whole = this.base + value - step;
    for (let at = filled; at < filled + count; at++) column[at] = (whole += step) / scale;
    this.filled += count;
    if (steps) this.base = whole;
  }
}

/** Fills a column or a list of the text's length, and returns it. */
export function readNumberText<T extends NumberList>(text: NumberText, column: T): T {
  const reader = new NumberReader(column, text);
  for (const piece of text.pieces) reader.read(piece);
  return column;
}
