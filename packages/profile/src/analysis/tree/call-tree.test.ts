import fc from 'fast-check';
import { textProfile } from '../../../../../test/support/text-profile';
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

test('frames of one function share their nodes, at every depth', () => {
  const stack = fc.array(fc.constantFrom('a1', 'a2', 'b1', 'b2', 'c1'), {
    minLength: 1,
    maxLength: 5,
  });
  fc.assert(
    fc.property(fc.array(stack, { maxLength: 30 }), (stacks) => {
      const profile = textProfile(...stacks.map((frames) => `${frames.join(';')} 1`));
      const frames = profile.frames.map((frame) => ({ ...frame, name: frame.name[0] }));
      const tree = buildCallTree({ ...profile, frames });
      const paths = [];
      tree.function.forEach((index, node) =>
        paths.push((paths[tree.parent[node]] ?? '') + tree.functions[index].name),
      );

      const leaves = stacks.map((names) => names.map((name) => name[0]).join(''));
      const prefixes = leaves.flatMap((leaf) => [...leaf].map((_, at) => leaf.slice(0, at + 1)));
      const counts = (all) => paths.map((path) => all.filter((each) => each === path).length);
      expect(paths).toEqual([...new Set(prefixes)].sort());
      expect([...tree.self]).toEqual(counts(leaves));
      expect([...tree.total]).toEqual(counts(prefixes));
    }),
    { seed: 1 },
  );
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
