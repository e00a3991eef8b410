import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { blankLua, excerpt, isExcerptOf } from '@ljprof/symbolizer';
import { findLuaFunctions } from '../../packages/symbolizer/src/lua/parse/lua-functions';
import { ROOT, testData } from '../support/files';
import { seededRandom } from '../support/random';
import { describeWith } from '../support/tools';
import { textsInLuaJit } from './lua';

const MODULE = `local pin = 1234
local M = {}
local function cold()
  return pin
end
function M.new(a,
               b)
  local unused = a
    or b
  if a then
    cold()
  elseif b then
    for _, x in
      ipairs(b)
    do
      goto next
      M.steps = {
        10, 20;
        size = 3,
        [[...
        ]],
        function()
          return x
        end,
        40,
      }
      ::next::
    end
  end
  repeat
    a = require('a.end')
  until
    a
end
M.price =
  wrap(1,
  function()
    return 1
  end)
return M
`;

const keptLines = (text) =>
  text.split('\n').flatMap((line, at) => (line === '' ? [] : `${at + 1} ${line.trim()}`));

test('a function keeps the heads and ends of what it is in, and its number in a list', () => {
  expect(keptLines(excerpt(MODULE, [{ first: 22, last: 24 }]))).toEqual([
    '6 function M.new(a,',
    '7 b)',
    '10 if a then',
    '12 elseif b then',
    '13 for _, x in',
    '14 ipairs(b)',
    '15 do',
    '17 M.steps = {',
    '18 _,_,',
    '20 _,',
    '22 function()',
    '23 return x',
    '24 end,',
    '26 }',
    '27 ::next::',
    '28 end',
    '29 end',
    '34 end',
  ]);
});

test('of the top level, only the touched statements stay', () => {
  expect(keptLines(excerpt(MODULE, [{ first: 2, last: 2 }]))).toEqual(['2 local M = {}']);
  expect(keptLines(excerpt(MODULE, []))).toEqual([]);
});

/** Real files, each with a few of its functions and lines. */
function cases() {
  const random = seededRandom(22);
  const folders = [testData('workloads'), join(ROOT, 'packages', 'agent', 'src')];
  const files = folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true })
      .filter((path) => path.endsWith('.lua'))
      .sort()
      .map((path) => readFileSync(join(folder, path), 'utf8')),
  );
  return [MODULE, MODULE, MODULE, ...files].map(blankLua).flatMap((text) => {
    const all = findLuaFunctions(text);
    if (!Array.isArray(all)) return [];
    return Array.from({ length: 4 }, () => {
      const functions = all.filter(() => random(all.length) < 2);
      const line = 1 + random(text.split('\n').length);
      const touched = functions.map(({ recordedLine, lastLine }) => ({
        first: recordedLine,
        last: lastLine,
      }));
      return { text, functions, touched: [...touched, { first: line, last: line }] };
    });
  });
}

test('an excerpt parses, gives the names that the whole did, and is its own excerpt', () => {
  for (const { text, functions, touched } of cases()) {
    const part = excerpt(text, touched);
    expect(findLuaFunctions(part)).toEqual(expect.arrayContaining(functions));
    expect(findLuaFunctions(part)).not.toHaveProperty('badLine');
    expect([isExcerptOf(part, text), excerpt(part, touched)]).toEqual([true, part]);
  }
});

describeWith(['luajit'], "the agent's excerpt.lua", () => {
  const call = "require('ljprof.excerpt')(..., loadstring('return ' .. select(2, ...))())";
  const rangeText = ({ first, last }) =>
    first === last ? `{line = ${first}}` : `{first = ${first}, last = ${last}}`;

  test('gives the same', () => {
    const all = cases();
    const calls = all.map(({ text, touched }) => [text, `{${touched.map(rangeText)}}`]);
    textsInLuaJit(call, calls).forEach((part, at) =>
      expect(part).toBe(excerpt(all[at].text, all[at].touched)),
    );
  });

  test('leaves out text that does not parse, and takes no main chunk for a function', () => {
    const calls = [
      ['password is x', '{{line = 1}}'],
      ['a = 1\nb = 2', '{{first = 0, last = 2}, {line = 2}}'],
    ];
    expect(textsInLuaJit(call, calls)).toEqual([undefined, '\nb = 2']);
  });
});
