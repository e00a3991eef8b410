import { readFileSync } from 'node:fs';
import { dumpBytes, testData } from '../../../../../test/support/files';
import { DumpDecoder } from '../../decode/dump-decoder';
import { Decoder } from '../../events/event-decoder';
import { DumpAggregator } from '../dump-aggregator';

/** A C function that is on both stacks shows once. */
const spell = (frames) =>
  frames
    .map(({ name = '[' }) => (name.startsWith('[') ? '?' : name))
    .filter((name, at, names) => name !== names[at - 1])
    .join(';');

/** Each sample's joined stack, with every host frame. */
function joinedStacks(bytes) {
  const aggregator = new DumpAggregator({ name: 'dump', wholeHostStacks: true });
  const decoder = new DumpDecoder(aggregator);
  decoder.push(bytes);
  decoder.end();
  const [{ frames, stacks, rows, order }] = aggregator.takeFinished().map((each) => each.profile);
  return Array.from(order.row, (row) => {
    const path = [];
    for (let at = rows.stack[row]; at >= 0; at = stacks.parent[at])
      path.unshift(frames[stacks.frame[at]]);
    return spell(path);
  });
}

/** `hostIndex` is as in cpu-truth.placement.ndjson. */
function trueStack({ lua, host }, hostIndex) {
  const ranBy = (isPlace) =>
    lua.toReversed().filter((_, at) => hostIndex[at] !== null && isPlace(hostIndex[at]));
  const path = [
    ...ranBy((place) => place < 0),
    ...host.toReversed().flatMap((frame, at) => [frame, ...ranBy((place) => place === at)]),
    ...ranBy((place) => place === host.length),
  ];
  return spell(path.length > 0 ? path : [{}]);
}

test('at least 98.5% of the Lua stacks of cpu-truth have every frame in its true place', () => {
  const bytes = dumpBytes('tarantool/cpu-truth');
  const [samples, joined] = [new Decoder().push(bytes), joinedStacks(bytes)];
  const truths = readFileSync(testData('tarantool', 'cpu-truth.placement.ndjson'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const right = truths.filter(
    ({ sample, hostIndex }) => joined[sample] === trueStack(samples[sample], hostIndex),
  );
  expect(right.length / truths.length).toBeGreaterThanOrEqual(0.985);
});
