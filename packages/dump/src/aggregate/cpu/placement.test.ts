import { readFileSync } from 'node:fs';
import { dumpBytes, testData } from '../../../../../test/support/files';
import { DumpDecoder } from '../../decode/dump-decoder';
import { LuaFrameKind } from '../../decode/sysprof/sample';
import { Placement } from './placement';
import { ResolvedSample } from './resolved-sample';

/** For each sample, the place of each Lua frame in the terms of cpu-truth.placement.ndjson. */
function placements(bytes) {
  const all = [];
  const ignore = () => {};
  const sysprof = ({ symtab }) => {
    const resolved = new ResolvedSample(symtab);
    const placement = new Placement(resolved, symtab);
    function sample(raw) {
      resolved.load(raw);
      placement.place();
      // The aggregator judges these at the end, once it knows that the dump is not in mode L.
      const isSwitch = raw.host.depth === 0 && raw.lua.kind[0] === LuaFrameKind.C;
      const places = Array.from(placement.hostIndex.subarray(0, raw.lua.depth));
      all.push(
        places.map((place, index) => (isSwitch || index < placement.firstLive ? null : place)),
      );
    }
    return { sample, luaChanged: ignore, nativeChanged: ignore, end: ignore };
  };
  const decoder = new DumpDecoder({ sysprof, loss: ignore });
  decoder.push(bytes);
  decoder.end();
  return all;
}

test('at least 98.5% of the Lua stacks of cpu-truth have every frame in its true place', () => {
  const placed = placements(dumpBytes('tarantool/cpu-truth'));
  const truths = readFileSync(testData('tarantool', 'cpu-truth.placement.ndjson'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const right = truths.filter(
    ({ sample, hostIndex }) => String(placed[sample]) === String(hostIndex),
  );
  expect(right.length / truths.length).toBeGreaterThanOrEqual(0.985);
});
