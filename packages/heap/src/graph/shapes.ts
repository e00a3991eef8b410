const MOST_SHAPES = 2 ** 16;
const MOST_FIELDS = 64;

/** Numbers the sets of field names that tables have, in whatever order each table has them. */
export class Shapes {
  readonly all: string[][] = [[]];
  private readonly numbers = new Map<number, number>([[0, 0]]);
  private readonly fields = new Int32Array(MOST_FIELDS);
  private count = 0;
  private hash = 0;

  constructor(
    private readonly names: readonly string[],
    private readonly ownNames: ReadonlySet<string>,
  ) {}

  addField(name: number): void {
    if (this.count < MOST_FIELDS) this.fields[this.count++] = name;
    const mixed = Math.imul(name + 1, 0x9e3779b1);
    this.hash = (this.hash + Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b)) & 0x3fffffff;
  }

  /** The shape of the fields that were added since the last call. */
  take(): number {
    const { all, count, hash } = this;
    this.count = this.hash = 0;
    if (count === 0) return 0;
    let shape = this.numbers.get(hash);
    if (shape === undefined && all.length < MOST_SHAPES) {
      shape = all.push(this.sortedFields(count)) - 1;
      this.numbers.set(hash, shape);
    }
    return shape ?? 0;
  }

  /** Only the first few are shown, so the program's own names come first, and private ones last. */
  private sortedFields(count: number): string[] {
    const rank = (name: string): number =>
      this.ownNames.has(name) ? 0 : name.startsWith('_') ? 2 : 1;
    const names = Array.from(this.fields.subarray(0, count), (name) => this.names[name]);
    return names.sort().sort((a, b) => rank(a) - rank(b));
  }
}
