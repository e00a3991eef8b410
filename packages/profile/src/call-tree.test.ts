import { textProfile } from '../../../test/support/text-profile';
import { buildCallTree, functionTotals } from './call-tree';

test('nodes are depth-first, with siblings by name and states merged', () => {
  const tree = buildCallTree(textProfile('z 1', 'a;c 2', 'a;b 3', 'a;b 4 GC', 'a;never 0'));
  const nodes = Array.from(tree.function, (index, node) => [
    tree.functions[index].name,
    tree.depth[node],
    tree.self[node],
    tree.total[node],
  ]);
  expect(nodes).toEqual([
    ['a', 0, 0, 9],
    ['b', 1, 7, 7],
    ['c', 1, 2, 2],
    ['z', 0, 1, 1],
  ]);
  expect(tree.sum).toBe(10);
});

test('recursion counts once in a total', () => {
  const totals = functionTotals(buildCallTree(textProfile('a;b;a;b 5', 'b 1')));
  expect(totals.map(({ frame, self, total }) => [frame.name, self, total])).toEqual([
    ['a', 0, 5],
    ['b', 6, 6],
  ]);
});

test('a stack 100,000 deep needs no recursion', () => {
  const tree = buildCallTree(textProfile(`${Array(100_000).fill('f').join(';')} 1`));
  expect(tree.depth.at(-1)).toBe(99_999);
});
