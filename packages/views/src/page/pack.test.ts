import fc from 'fast-check';
import { toNumberText } from './number-text';
import { pack, unpack } from './pack';

const throughJson = (value) => unpack(JSON.parse(JSON.stringify(pack(value))));
const lists = (item) => fc.array(item, { maxLength: 40, size: 'max' });

test('plain data of any shape comes back as it was', () => {
  const number = fc.oneof(
    fc.integer({ min: -2, max: 2 }),
    fc.maxSafeInteger(),
    fc.integer().map((whole) => whole / 1000),
    fc.double().filter((value) => !Object.is(value, -0)),
  );
  const record = fc.record(
    { is: fc.constantFrom('map', 'lua'), name: fc.string(), address: fc.bigInt(), line: number },
    { requiredKeys: [], noNullPrototype: true },
  );
  const data = fc.oneof(
    lists(number),
    lists(fc.integer({ min: -1, max: 1 })).map((items) => new Int32Array(items)),
    lists(fc.integer({ min: -(2 ** 49), max: 2 ** 49 })).map((items) => new Float64Array(items)),
    lists(fc.nat().map((whole) => whole / 1000)).map((items) => new Float64Array(items)),
    lists(number).map((items) => new Float64Array(items)),
    lists(fc.oneof(fc.constantFrom('GC', ''), fc.string({ unit: 'binary' }))),
    lists(fc.constantFrom('GC', 'TRACE', undefined)),
    lists(record),
    lists(fc.tuple(fc.string(), record)).map((entries) => new Map(entries)),
  );
  fc.assert(
    fc.property(data, (value) => void expect(throughJson({ value })).toEqual({ value })),
    { seed: 11, numRuns: 500 },
  );
});

test('even steps and repeats take a few characters, however many there are', () => {
  const positions = Float64Array.from({ length: 100_000 }, (_, index) => index * 4);
  expect(toNumberText(positions).pieces.join('').length).toBeLessThan(10);
  expect(toNumberText(positions.fill(1)).pieces.join('').length).toBeLessThan(10);
});

test.each([8191, 8192, 8193, 20_000])('%i numbers come back whole across pieces', (length) => {
  // The first kind takes one character each, and the second has numbers that span two pieces.
  for (const factor of [1, 1001]) {
    const column = Int32Array.from({ length }, (_, index) => factor * (index % 3));
    expect(throughJson(column)).toEqual(column);
  }
});

test('what is not plain data is refused, and not lost', () => {
  expect(() => pack({ run: () => 1 })).toThrow('a page cannot hold a Function');
});
