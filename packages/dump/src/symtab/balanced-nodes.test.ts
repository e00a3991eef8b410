import { AVLTree } from 'avl';
import fc from 'fast-check';
import { loadSorted } from './balanced-nodes';

const shapeOf = (node) =>
  node && [node.key, node.balanceFactor, node.parent?.key, shapeOf(node.left), shapeOf(node.right)];

test("the tree is the one that the package's own load makes, also after insertions", () => {
  const keys = fc.uniqueArray(fc.nat(1000), { maxLength: 300, size: 'max' });
  const property = fc.property(keys, fc.nat(300), (all, loaded) => {
    const sorted = Int32Array.from(all.slice(0, loaded)).sort();
    const [ours, theirs] = [new AVLTree(), new AVLTree().load([...sorted], [], false)];
    loadSorted(ours, sorted);
    for (const key of all.slice(loaded)) for (const tree of [ours, theirs]) tree.insert(key);
    expect([ours.size, shapeOf(ours.root)]).toEqual([theirs.size, shapeOf(theirs.root)]);
  });
  fc.assert(property, { seed: 1 });
});
