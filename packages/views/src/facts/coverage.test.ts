import { coverageText } from './coverage';

test.each([
  [true, [], 'The rest is mostly garbage'],
  [false, [], 'or was not walked'],
  [true, [{ code: 'unsettled-tables' }], 'or was not walked'],
])('calls the rest garbage only if the walk lost nothing: %s, %j', (complete, warnings, text) => {
  const profile = { inputs: [{ complete }], dumps: [], warnings };
  expect(coverageText({ luaHeap: 1000, reached: 800 }, profile)).toContain(text);
});
