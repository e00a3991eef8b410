import fc from 'fast-check';
import { fitName, fitText } from './labels';

const byLength = (text) => text.length;
const shrinking = (frame, rooms) => rooms.map((room) => fitName(frame, room, byLength));

test('a Lua name loses its folders first, and its line last', () => {
  const frame = { kind: 'lua', name: 'shop/pricing.lua:6', file: 'shop/pricing.lua', line: 6 };
  expect(shrinking(frame, [18, 17, 12, 8, 4, 3])).toEqual([
    'shop/pricing.lua:6',
    'pricing.lua:6',
    'pricing:6',
    'prici…:6',
    'pri…',
    '',
  ]);
});

test("a function's own name outlasts its place", () => {
  const frame = {
    kind: 'lua',
    name: 'M.score (shop/a.lua:6)',
    functionName: 'M.score',
    file: 'shop/a.lua',
    line: 6,
  };
  expect(shrinking(frame, [20, 10, 5])).toEqual(['M.score (a.lua:6)', 'M.score', 'M.sc…']);
});

test('a native name loses its namespaces', () => {
  const frame = { kind: 'native', name: 'ledger::Tree<9>::walk' };
  expect(shrinking(frame, [15, 6])).toEqual(['Tree<9>::walk', 'Tree<…']);
});

test('no label is cut inside a character or an escape', () => {
  const character = fc.constantFrom('a', 'ж', '漢', '😀', 'e\u0301', '👩‍👩‍👧', '🇳🇱', '\\xFF');
  const characters = fc.array(character, { minLength: 1, maxLength: 400, size: 'max' });
  fc.assert(
    fc.property(characters, fc.nat(700), (parts, room) => {
      const label = fitText(parts.join(''), room, byLength);
      const starts = parts.map((_, count) => `${parts.slice(0, count).join('')}…`);
      expect(['', parts.join(''), ...starts]).toContain(label);
      expect(label.length).toBeLessThanOrEqual(room);
    }),
    { seed: 6, numRuns: 60, endOnFailure: true },
  );
});
