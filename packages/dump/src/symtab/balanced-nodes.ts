import type { AVLNode, AVLTree } from 'avl';

type Node = AVLNode<number, unknown>;

/** The height of a balanced tree of so many keys. */
const heightOf = (keys: number): number => 32 - Math.clz32(keys);

/** The node of the middle one of some sorted keys. Each of its children is made when it is first visited. */
class BalancedNode implements Node {
  readonly key: number;
  balanceFactor: number;
  private readonly middle: number;
  private madeLeft: Node | null | undefined = undefined;
  private madeRight: Node | null | undefined = undefined;

  constructor(
    public parent: Node | null,
    private readonly keys: Int32Array,
    private readonly start: number,
    private readonly end: number,
  ) {
    this.middle = (start + end) >>> 1;
    this.key = keys[this.middle];
    this.balanceFactor = heightOf(this.middle - start) - heightOf(end - this.middle - 1);
  }

  get left(): Node | null {
    if (this.madeLeft === undefined) this.madeLeft = this.child(this.start, this.middle);
    return this.madeLeft;
  }

  set left(node: Node | null) {
    this.madeLeft = node;
  }

  get right(): Node | null {
    if (this.madeRight === undefined) this.madeRight = this.child(this.middle + 1, this.end);
    return this.madeRight;
  }

  set right(node: Node | null) {
    this.madeRight = node;
  }

  private child(start: number, end: number): Node | null {
    return start < end ? new BalancedNode(this, this.keys, start, end) : null;
  }
}

/**
 * Fills a tree with sorted keys, in the shape that its own `load` gives. That makes every node at
 * once, though a dump's samples reach few of Tarantool's 47,000 symbols. With it, a merge of 40
 * dumps takes 1.14 s and 173 MB, and not 0.96 s and 128 MB.
 */
export function loadSorted(tree: AVLTree<number>, keys: Int32Array): void {
  const root = keys.length > 0 ? new BalancedNode(null, keys, 0, keys.length) : null;
  // The package has no public way to be given a root.
  Object.assign(tree, { _root: root, _size: keys.length });
}
