import { withRoom } from './growing';

/**
 * Numbers distinct things 0, 1, 2... in the order that they are first seen. Its user keeps them, and
 * it keeps only their hashes, which takes less memory than a `Map`.
 */
export class HashIndex {
  size = 0;
  private hashes = new Int32Array(64);
  /** Each holds a number plus one, or 0. */
  private cells = new Int32Array(256);

  /** The number of the thing for which `isSame` holds, or the old `size` if there is none. */
  intern(hash: number, isSame: (known: number) => boolean): number {
    const { cells } = this;
    let cell = this.homeOf(hash);
    for (; cells[cell] !== 0; cell = (cell + 1) & (cells.length - 1)) {
      if (this.hashes[cells[cell] - 1] === hash && isSame(cells[cell] - 1)) return cells[cell] - 1;
    }
    this.hashes = withRoom(this.hashes, this.size + 1);
    this.hashes[this.size] = hash;
    cells[cell] = ++this.size;
    if (2 * this.size > cells.length) this.grow();
    return this.size - 1;
  }

  private homeOf(hash: number): number {
    return Math.imul(hash, 0x9e3779b1) >>> (Math.clz32(this.cells.length) + 1);
  }

  private grow(): void {
    const cells = (this.cells = new Int32Array(4 * this.cells.length).fill(0));
    for (let known = 0; known < this.size; known++) {
      let cell = this.homeOf(this.hashes[known]);
      while (cells[cell] !== 0) cell = (cell + 1) & (cells.length - 1);
      cells[cell] = known + 1;
    }
  }
}

export function hashOfText(text: string): number {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash;
}
