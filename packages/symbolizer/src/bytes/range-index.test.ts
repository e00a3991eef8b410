import fc from 'fast-check';
import { RangeIndex } from './range-index';

test.each(['first added', 'last added'] as const)(
  'the range that starts last wins, and of equals the %s, before and after sorting',
  (tie) => {
    const ranges = fc.array(fc.tuple(fc.nat(20), fc.nat(10)));
    fc.assert(
      fc.property(ranges, fc.array(fc.nat(30), { minLength: 40 }), (added, addresses) => {
        const index = new RangeIndex(tie);
        const all = added.map(([start, size], value) => ({ start, end: start + size, value }));
        for (const { start, end, value } of all) index.add(start, end, value);
        if (tie === 'last added') all.reverse();
        all.sort((a, b) => b.start - a.start);
        expect(addresses.map((address) => index.find(address))).toEqual(
          addresses.map((at) => all.find(({ start, end }) => start <= at && at < end)?.value),
        );
      }),
      { seed: 1 },
    );
  },
);
