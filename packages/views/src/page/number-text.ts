// Columns of whole numbers as text. A number takes one character for each five bits, and a run of
// equal numbers, or of equal steps, is written once: the positions of a million samples take a few.

/** Nothing here needs an escape in JSON or HTML. */
const DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';
/** A digit of this or more has another after it. */
const BASE = 32;
const DIGIT_OF_CODE = new Uint8Array(128);
for (let digit = 0; digit < DIGITS.length; digit++) DIGIT_OF_CODE[DIGITS.charCodeAt(digit)] = digit;

/** So that a step between two numbers, with its sign and the mark of a run, is still exact. */
const LARGEST = 2 ** 49;
/** A clock's milliseconds may have microseconds. */
const SCALES = [1, 1000];
const CHARACTERS_IN_A_PIECE = 8192;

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

/** Gives each digit: a number times 4, plus 2 if it is negative, plus 1 if its repeats follow. */
function spell(
  numbers: ArrayLike<number>,
  { scale, steps }: Pick<NumberText, 'scale' | 'steps'>,
  give: (digit: number) => void,
): void {
  const giveNumber = (number: number): void => {
    for (; number >= BASE; number = Math.floor(number / BASE)) give(BASE + (number % BASE));
    give(number);
  };
  const valueAt = (at: number): number =>
    Math.round(numbers[at] * scale) - (steps && at > 0 ? Math.round(numbers[at - 1] * scale) : 0);
  for (let at = 0, end = 1; at < numbers.length; at = end++) {
    const value = valueAt(at);
    while (end < numbers.length && valueAt(end) === value) end++;
    giveNumber(4 * Math.abs(value) + (value < 0 ? 2 : 0) + (end - at > 1 ? 1 : 0));
    if (end - at > 1) giveNumber(end - at);
  }
}

/** `undefined` if some number has a fraction, or is too large. */
export function toNumberText(numbers: ArrayLike<number>): NumberText | undefined {
  const scale = SCALES.find((candidate) => isWholeAt(candidate, numbers));
  if (scale === undefined) return undefined;
  const [plainSize, stepSize] = [false, true].map((steps) => {
    let size = 0;
    spell(numbers, { scale, steps }, () => size++);
    return size;
  });
  const form = { length: numbers.length, scale, steps: stepSize < plainSize };
  const pieces: string[] = [];
  const codes: number[] = [];
  const endPiece = (): number => pieces.push(String.fromCharCode(...codes.splice(0)));
  spell(numbers, form, (digit) => {
    if (codes.push(DIGITS.charCodeAt(digit)) === CHARACTERS_IN_A_PIECE) endPiece();
  });
  endPiece();
  return { ...form, pieces };
}

type Column = { [index: number]: number };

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
    private readonly column: Column,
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
export function readNumberText<T extends Column>(text: NumberText, column: T): T {
  const reader = new NumberReader(column, text);
  for (const piece of text.pieces) reader.read(piece);
  return column;
}
