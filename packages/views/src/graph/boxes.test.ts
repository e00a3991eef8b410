import fc from 'fast-check';
import { textProfile } from '../../../../test/support/text-profile';
import { BoxTree, pathTo, placeBoxes } from './boxes';
import { buildGraph } from './graph';

const treeOf = (lines, inverted = false) =>
  new BoxTree(buildGraph(textProfile(...lines), {}), inverted);

function layout(boxes, width) {
  return [...placeBoxes(boxes, boxes.root, width)]
    .sort((a, b) => a.box.depth - b.box.depth || a.x - b.x)
    .map(({ box, x, width, count }) => `${count > 1 ? count : box.frame.name} ${x}+${width}`);
}

test('the widest child is first, and equals go by name', () => {
  const boxes = treeOf(['a;z 2', 'a;y 2', 'a;x 1', 'a 1', 'b 4']);
  expect(layout(boxes, 100)).toEqual([
    'all 0+100',
    'a 0+60',
    'b 60+40',
    'y 0+20',
    'z 20+20',
    'x 40+10',
  ]);
  expect(boxes.root.height).toBe(2);
});

test('slivers are drawn as one run, and nothing beneath them is worked out', () => {
  const slivers = Array.from({ length: 100 }, (_, index) => `f${index};leaf 1`);
  const boxes = treeOf(['big 900', ...slivers]);
  expect(layout(boxes, 100)).toEqual(['all 0+100', 'big 0+90', '100 90+10']);
  expect(boxes.root.children.some((box) => box.frame.name !== 'big' && box.children)).toBe(false);
});

test('the inverted tree is the tree of the reversed stacks', () => {
  const stack = fc.array(fc.constantFrom('a', 'b', 'c'), { minLength: 1, maxLength: 6 });
  const rows = fc.array(fc.tuple(stack, fc.integer({ min: 1, max: 9 })), { minLength: 1 });
  const describe = (boxes) =>
    [...placeBoxes(boxes, boxes.root, 1e6)].map(({ box, x }) => {
      const names = pathTo(box).map(({ frame }) => frame.name);
      return [names.join(';'), x, box.total, box.height];
    });
  fc.assert(
    fc.property(rows, (samples) => {
      const lines = samples.map(([names, count]) => `${names.join(';')} ${count}`);
      const reversed = samples.map(([names, count]) => `${names.toReversed().join(';')} ${count}`);
      expect(describe(treeOf(lines, true))).toEqual(describe(treeOf(reversed)));
    }),
    { seed: 6 },
  );
});
