import { selectRange } from '@ljprof/profile';
import { orderedProfile, textProfile } from '../../../../test/support/text-profile';
import { factsOf, shareOf, summaryOf } from '../labels';
import { BoxTree, pathTo } from './boxes';
import { amountsOfFunction } from './function-amounts';
import { buildGraph, graphOfPart } from './graph';
import { placeBoxes } from './placing';

const lua = (name) => ({ kind: 'lua', name });

function boxesOf(graph, inverted, field = 'total') {
  const boxes = new BoxTree(graph, inverted);
  return [...placeBoxes(boxes, boxes.root, 1e6)].slice(1).map(({ box }) => {
    const names = pathTo(box).map(({ frame }) => frame.name);
    return `${names.slice(1).join(';')} ${box[field]} ${box.height}`;
  });
}

test("a Lua function's self holds its traces", () => {
  const graph = buildGraph(textProfile('a.lua:1 2', 'a.lua:1;[trace] a.lua:2 8'), {});
  expect(factsOf(graph, amountsOfFunction(graph, lua('a.lua:1')))).toEqual([
    ['Total', '10 samples, 100.0%'],
    ['Self', '10 samples, 100.0%'],
    ['In its traces', '8 samples of the self'],
  ]);
});

test('traces that start on one line keep all their numbers', () => {
  const frames = [[9], [2, 9]].map((traceNumbers) => ({ kind: 'trace', name: 't', traceNumbers }));
  const { tree } = buildGraph({ ...textProfile('first 1', 'second 1'), frames }, {});
  expect(tree.functions).toEqual([{ kind: 'trace', name: 't', traceNumbers: [2, 9] }]);
});

test('only the callers of an estimate are marked', () => {
  const graph = buildGraph(textProfile('a.lua:1;[estimated callers];b.lua:1 3', 'a.lua:1 1'), {});
  expect(shareOf(graph, amountsOfFunction(graph, lua('a.lua:1')))).toBe('~4 samples, 100.0%');
  expect(shareOf(graph, amountsOfFunction(graph, lua('b.lua:1')))).toBe('3 samples, 75.0%');
  expect(boxesOf(graph, true, 'estimated').sort()).toEqual([
    'a.lua:1 0 0',
    'b.lua:1 0 2',
    'b.lua:1;[estimated callers] 3 1',
    'b.lua:1;[estimated callers];a.lua:1 3 0',
  ]);
});

test.each([false, true])('the graph of a part is that of its range; inverted: %p', (inverted) => {
  const profile = orderedProfile(['a;b;c 3', 'a;d 4', 'e 2', 'a;b 2']);
  const part = selectRange(profile, 4, 10);
  expect(boxesOf(graphOfPart(buildGraph(profile, {}), part), inverted)).toEqual(
    boxesOf(buildGraph(part, {}), inverted),
  );
});

test('samples are shown as time only with one known interval', () => {
  const profile = { ...textProfile('a 165'), interval: 10 };
  const summary = (options) => summaryOf(buildGraph(profile, { time: true, ...options }));
  expect(summary({})).toBe('CPU time: 1.65 s, from 165 samples of 10 ms');
  expect(summary({ baseline: { ...profile, interval: 4 } })).toMatch(/^CPU samples: 165 → 165/);
});
