import fc from 'fast-check';
import { listOf, streamJson } from './json-stream';

test('a document is what JSON.stringify makes of it', () => {
  const property = fc.property(fc.jsonValue(), (value) => {
    const document = { value, missing: undefined, list: [value, value].values() };
    const expected = JSON.stringify({ value, list: [value, value] });
    expect([...streamJson(document)].join('')).toBe(`${expected}\n`);
  });
  fc.assert(property, { seed: 1 });
});

test('a list is read no further than the piece that is asked for', () => {
  let made = 0;
  const list = listOf(new Int32Array(1_000_000), () => ++made);
  for (const piece of streamJson({ list })) if (piece.includes('1,2,3')) break;
  expect(made).toBeLessThan(20_000);
});
