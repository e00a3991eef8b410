import fc from 'fast-check';
import { textProfile } from '../../../../../test/support/text-profile';
import { buildCallTree } from '../tree/call-tree';
import { buildDiffTree } from './diff-tree';

function pathsOf(tree) {
  const paths = [];
  tree.function.forEach((index, node) => {
    const prefix = tree.parent[node] < 0 ? '' : `${paths[tree.parent[node]]};`;
    paths.push(prefix + tree.functions[index].name);
  });
  return paths;
}

const nodesOf = (tree) =>
  pathsOf(tree)
    .map((path, node) => [path, tree.depth[node], tree.self[node], tree.total[node]])
    .filter(([, , , total]) => total > 0);

test('holds the stacks of both sides', () => {
  const tree = buildDiffTree(textProfile('a;gone 2', 'a;b 3'), textProfile('a;b;new 4', 'z 1'));
  expect(pathsOf(tree)).toEqual(['a', 'a;b', 'a;b;new', 'a;gone', 'z']);
  expect([...tree.before.total]).toEqual([5, 3, 0, 2, 0]);
  expect([...tree.after.self]).toEqual([0, 0, 4, 0, 1]);
});

test("each side reads as its own call tree, in the order of both sides' together", () => {
  const stack = fc.array(fc.constantFrom('a', 'b', 'c'), { minLength: 1, maxLength: 4 });
  const lines = fc.array(fc.tuple(stack, fc.nat(3)).map(([s, n]) => `${s.join(';')} ${n}`));
  const property = fc.property(lines, lines, (before, after) => {
    const tree = buildDiffTree(textProfile(...before), textProfile(...after));
    const own = (side) => buildCallTree(textProfile(...side));
    expect(nodesOf({ ...tree, ...tree.before })).toEqual(nodesOf(own(before)));
    expect(nodesOf({ ...tree, ...tree.after })).toEqual(nodesOf(own(after)));
    expect(pathsOf(tree)).toEqual(pathsOf(own([...before, ...after])));
  });
  fc.assert(property, { seed: 1 });
});

test('CPU and memory do not compare', () => {
  const cpu = textProfile('a 1');
  const memory = { ...cpu, kind: 'memory', values: { alloc_space: cpu.values.samples } };
  expect(() => buildDiffTree(cpu, memory)).toThrow('a CPU profile with a memory profile');
});
