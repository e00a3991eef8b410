import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { NOT_FOUND } from '@ljprof/base';
import { testData } from '../../../../test/support/files';
import { builtinName } from './builtins';
import { UNCHANGED } from './lua-functions';
import { Symtab } from './symtab';

const halves = (address) => [
  Number(BigInt.asIntN(32, address)),
  Number(BigInt.asIntN(32, address >> 32n)),
];
const range = (text) => [new DataView(Uint8Array.from(Buffer.from(text)).buffer), 0, text.length];

test('a C address belongs to the nearest symbol at or below it, whenever that was defined', () => {
  const address = fc
    .tuple(
      fc.constantFrom(0n, 0x7ffffe00n, 0xfffffe00n, 2n ** 63n - 512n, 2n ** 64n - 1024n),
      fc.bigInt(0n, 1023n),
    )
    .map(([base, offset]) => base + offset);
  fc.assert(
    fc.property(
      fc.array(fc.tuple(fc.boolean(), address), { maxLength: 300, size: 'max' }),
      (steps) => {
        const { natives } = new Symtab();
        const defined = new Map();
        steps.forEach(([isDefinition, at], step) => {
          if (isDefinition) {
            natives.define(...halves(at), ...range(`f${step}`));
            defined.set(at, `f${step}`);
            return;
          }
          const [nearest] = [...defined.keys()]
            .filter((start) => start <= at)
            .sort((a, b) => (a < b ? 1 : -1));
          const slot = natives.floor(...halves(at));
          expect(slot === NOT_FOUND ? undefined : natives.nameOf(slot)).toBe(defined.get(nearest));
        });
        expect(Array.from(natives.inAddressOrder(), (symbol) => symbol.address)).toEqual(
          [...defined.keys()].sort((a, b) => (a < b ? -1 : 1)),
        );
      },
    ),
    { seed: 2, numRuns: 40 },
  );
});

test('a return address at the start of a function belongs to the one before', () => {
  const { natives } = new Symtab();
  natives.define(...halves(0xffffff00n), ...range('never_returns'));
  natives.define(...halves(0x100000000n), ...range('next'));
  expect(natives.nameOf(natives.findHostFrame(0, 1, 1))).toBe('never_returns');
  expect(natives.nameOf(natives.findHostFrame(0, 1, 0))).toBe('next');
});

test('a repeated symbol changes nothing, and a reused address does not grow the table', () => {
  const { lua } = new Symtab();
  expect(lua.define(8, 0, ...range('@a.lua'), 1)).toBe(0);
  expect(lua.define(8, 0, ...range('@a.lua'), 1)).toBe(UNCHANGED);
  for (let release = 0; release < 10_000; release++)
    lua.define(8, 0, ...range(`@release_${release}.lua`), 1);
  expect(Buffer.from(lua.chunks.get(0)).toString()).toBe('@release_9999.lua');
  expect(lua.size).toBe(1);
  expect(lua.chunks.byteLength).toBeLessThan(64);
});

test("builtins have LuaJIT's names", () => {
  const rows = readFileSync(testData('builtins.tsv'), 'utf8').trim().split('\n');
  expect(rows.map((_, id) => `${id}\t${builtinName(id)}`)).toEqual(rows);
  expect(builtinName(250)).toBe('[builtin] #250');
});
