/** What is known of some children before any of them is made. */
export interface Brood<Child> {
  /** An index into `tree.functions`, for each child. */
  readonly functions: readonly number[];
  readonly widths: readonly number[];
  /** Any of the child's nodes in the call tree that passes a test. */
  hasNode(member: number, test: (node: number) => boolean): boolean;
  make(member: number): Child;
}

/**
 * The boxes beneath a box, ranked: the widest first, and by name among equals. One box can have
 * 200,000 and show ten, so they are sorted and made only as far as they are asked for.
 */
export class Children<Child> {
  readonly length: number;
  /** Of all of them together. */
  readonly width: number;
  private readonly ranked: number[] = [];
  private unranked: number[];
  private hasPeeked = false;
  private readonly made = new Map<number, Child>();

  constructor(private readonly brood: Brood<Child>) {
    this.length = brood.widths.length;
    this.width = brood.widths.reduce((sum, width) => sum + width, 0);
    this.unranked = brood.widths.map((_, member) => member);
  }

  /** How many are at least so wide. */
  countFrom(least: number): number {
    this.rankDownTo(least);
    const first = this.ranked.findIndex((member) => this.brood.widths[member] < least);
    return first < 0 ? this.ranked.length : first;
  }

  widthAt(rank: number): number {
    return this.brood.widths[this.memberAt(rank)];
  }

  /** Of the children from one rank up to another. */
  widthBetween(from: number, to: number): number {
    if (to === this.length && from > 0) return this.width - this.widthBetween(0, from);
    if (to === this.length) return this.width;
    let sum = 0;
    for (let rank = from; rank < to; rank++) sum += this.widthAt(rank);
    return sum;
  }

  at(rank: number): Child | undefined {
    return rank >= 0 && rank < this.length ? this.childOf(this.memberAt(rank)) : undefined;
  }

  /** Those whose function passes a test, in no order. */
  filter(test: (functionIndex: number) => boolean): Child[] {
    const found: Child[] = [];
    this.brood.functions.forEach((each, member) => test(each) && found.push(this.childOf(member)));
    return found;
  }

  /** -1 if no child's function passes. */
  rankOf(test: (functionIndex: number) => boolean): number {
    this.rankDownTo(0);
    return this.ranked.findIndex((member) => test(this.brood.functions[member]));
  }

  /** The ranks, from one up to another, of the children that have a node which passes a test. */
  ranksWithNode(from: number, to: number, test: (node: number) => boolean): number[] {
    const ranks: number[] = [];
    for (let rank = from; rank < to; rank++) {
      if (this.brood.hasNode(this.memberAt(rank), test)) ranks.push(rank);
    }
    return ranks;
  }

  private childOf(member: number): Child {
    const child = this.made.get(member) ?? this.brood.make(member);
    this.made.set(member, child);
    return child;
  }

  private memberAt(rank: number): number {
    if (rank >= this.ranked.length) {
      // A run that is drawn asks for its first member alone.
      const { widths } = this.brood;
      const widest = this.unranked.reduce((most, member) => Math.max(most, widths[member]), 0);
      this.rankDownTo(rank === this.ranked.length && !this.hasPeeked ? widest : 0);
      this.hasPeeked = true;
    }
    return this.ranked[rank];
  }

  private rankDownTo(least: number): void {
    const { widths, functions } = this.brood;
    const wide = this.unranked.filter((member) => widths[member] >= least);
    if (wide.length === 0) return;
    this.unranked = this.unranked.filter((member) => widths[member] < least);
    wide.sort((a, b) => widths[b] - widths[a] || functions[a] - functions[b]);
    for (const member of wide) this.ranked.push(member);
  }
}
