import fc from 'fast-check';
import { textProfile } from '../../../../test/support/text-profile';
import { BoxTree, pathTo } from './boxes';
import { buildGraph } from './graph';
import { placeBoxes, rankWithin, spanToSpread } from './placing';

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
  expect(boxes.root.children.filter(() => true).some((box) => box.children)).toBe(false);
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

test('a run spreads out whole, or near a point if it is too long for that', () => {
  const spread = (count, share) => {
    const slivers = Array.from({ length: count }, (_, index) => `f${10_000 + index} 1`);
    const boxes = treeOf(['big 100000', ...slivers]);
    const run = [...placeBoxes(boxes, boxes.root, 640)].find((placed) => placed.count > 1);
    const span = spanToSpread(boxes, run, 640, () => rankWithin(boxes, run, share));
    const placed = [...placeBoxes(boxes, boxes.root, 640, 1, span)].slice(1).reverse();
    return [placed.length, placed[0].box.frame.name, placed[0].width];
  };
  expect(spread(160, 0.5)).toEqual([160, 'f10000', 4]);
  expect(spread(5000, 0.5)).toEqual([10, 'f12494', 64]);
  expect(spread(5000, 1)).toEqual([10, 'f14990', 64]);
});
