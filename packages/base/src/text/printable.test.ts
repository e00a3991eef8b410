import fc from 'fast-check';
import { describeChunk } from '@ljprof/dump';
import { originalBytes, printable, printableBytes } from './printable';

test.each([
  ['заказы/счёт.lua', 'заказы/счёт.lua'],
  ['a\tb\n\x1b[31m', 'a\\x09b\\x0A\\x1B[31m'],
  ['C:\\lua\\x.lua', 'C:\\lua\\x.lua'],
  ['looks like \\x0A', 'looks like \\x5Cx0A'],
  ['\u202eevil\u009b', '\\xE2\\x80\\xAEevil\\xC2\\x9B'],
])('%j is shown as %s', (text, shown) => {
  expect(printable(text)).toBe(shown);
  expect(printableBytes(Buffer.from(text))).toBe(shown);
});

test('invalid UTF-8 is escaped byte by byte, and the valid text around it stays', () => {
  const bytes = Buffer.concat([
    Buffer.from('é'),
    Buffer.from([0xe7, 0xe0, 0xed, 0xa0, 0x80]),
    Buffer.from('ж'),
  ]);
  expect(printableBytes(bytes)).toBe('é\\xE7\\xE0\\xED\\xA0\\x80ж');
});

test('any bytes can be had back, so different names stay different', () => {
  const byte = fc.oneof(
    fc.constantFrom(...Buffer.from('\\x0A5C\n')),
    fc.integer({ min: 0, max: 255 }),
  );
  fc.assert(
    fc.property(fc.array(byte, { maxLength: 16, size: 'max' }), (bytes) => {
      const text = printableBytes(Uint8Array.from(bytes));
      expect(text).not.toMatch(/[\p{Cc}\p{Cs}]/u);
      expect([...originalBytes(text)]).toEqual(bytes);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('a chunk from a string has a short name that depends on all of its text', () => {
  const fileOf = (text) => describeChunk(Buffer.from(text)).file;
  const start = 'local rate = 5;\n-- a "comment"\nlocal a_long_name_that_goes_on = 6\n';
  expect(fileOf(`${start}return 1`)).toMatch(
    /^\[string "local rate = 5 local a_l\.\.\." [0-9a-f]{10}\]$/,
  );
  expect(fileOf(`${start}return 1`)).not.toBe(fileOf(`${start}return 2`));
  // Stored baselines hold these names, so the digest must never change.
  expect(fileOf('return 1')).toBe('[string "return 1" 70ad74e034]');
});
