import { blankLua, maskFiberName } from '@ljprof/base';
import { blankChunkName, describeChunk } from '@ljprof/dump';
import { seededRandom } from '../support/random';
import { describeWith } from '../support/tools';
import { textsInLuaJit } from './lua';

const SOURCES = [
  ['a = "x" .. \'y\' .. [[z]] .. [==[ ]] ]==]', "a = '...' .. '...' .. '...' .. '...'"],
  ['a = "x\\"--\\\\" -- "y', "a = '...'"],
  ['a = 1 -- x\n  --[[ y\n]] b = -  --[=[ z ]=]-1', 'a = 1\n\n b = -   -1'],
  ['a = [[\nx\n]] b()', 'a = [[...\n\n]] b()'],
  ['t["x\\\ny\\z\n\n  z"] = 1', "t['...\\\n\\\n\\\n'] = 1"],
  ['\ufeff#!/bin/tarantool --key=x\r\na()\n--x\rb()\n\r', '\na()\n\nb()\n'],
  ['require("a.b") require [[c]] require "d e"', "require('a.b') require 'c' require '...'"],
  [
    'acl.require("x") my_require "x" f(require, "x")',
    "acl.require('...') my_require '...' f(require, '...')",
  ],
  ['a = "x', undefined],
  ['a = "x\ny"', undefined],
  ['a = [=[ x ]]', undefined],
  ['--[[ x', undefined],
  ['\x1bLJ\x02', undefined],
];

const FIBERS = [
  ['http/203.0.113.7:40112', 'http/*'],
  ['a long name, and cut/203.0.1', 'a long name, and cut/*'],
  ['http/[2001:db8::7]:40112', 'http/*'],
  ['http/::ffff:203.0.113.7:40112', 'http/*'],
  ['peer:fe80::1%eth0:80', 'peer:*'],
  ['applier/replicator@storage:3301', 'applier/replicator@*'],
  ['db.example.com:80 (net.box)', '* (net.box)'],
  ['localhost:3301 (net.box)', '* (net.box)'],
  ['worker:12', 'worker:*'],
  ['console/unix/:', 'console/unix/:'],
  ['vshard.rebalancer_worker_1', 'vshard.rebalancer_worker_1'],
  ['queue::sweep', 'queue::sweep'],
];

function randomTexts(pieces, count) {
  const random = seededRandom(22);
  const text = () =>
    Array.from({ length: random(14) }, () => pieces[random(pieces.length)]).join('');
  return Array.from({ length: count }, text);
}

const LUA_TEXTS = randomTexts(
  `" ' "a" 'b.c' [[ ]] [=[ ]=] [[d]] -- --[[e]] - [ ] = \\ \\z \n \r \t # ( . : require require( x é "\\\n" '\\z\n\t'`
    .split(' ')
    .concat(' '),
  20_000,
);

test.each(SOURCES)('%j is blanked to %j', (source, blanked) => {
  expect(blankLua(source)).toBe(blanked);
});

test('blanking keeps the count of lines, and a second time changes nothing', () => {
  const lineCount = (text) => text.split(/\r\n?|\n\r?/).length;
  const pairs = LUA_TEXTS.map((text) => [text, blankLua(text)]).filter(([, blanked]) => blanked);
  expect(pairs.length).toBeGreaterThan(2000);
  expect(pairs.filter(([text, blanked]) => lineCount(text) !== lineCount(blanked))).toEqual([]);
  expect(pairs.filter(([, blanked]) => blankLua(blanked) !== blanked)).toEqual([]);
});

test.each(FIBERS)('the fiber %s is called %s', (name, masked) => {
  expect([maskFiberName(name), maskFiberName(masked)]).toEqual([masked, masked]);
});

test('a chunk is called the same whatever its strings and comments, and once it is blanked', () => {
  const fileOf = (text) => describeChunk(Buffer.from(text)).file;
  expect(fileOf('login("a") -- b')).toMatch(/^\[string "login\('...'\)" [\da-f]{10}\]$/);
  expect(fileOf('login("a") -- b')).toBe(fileOf("login('cd')"));
  expect(fileOf('login("cut sh')).toMatch(/^\[string [\da-f]{10}\]$/);
  for (const text of ['login("a")', 'login("cut sh', '@a "b".lua', 'remove'])
    expect(fileOf(blankChunkName(Buffer.from(text)))).toBe(fileOf(text));
});

describeWith(['luajit'], "the agent's blank.lua gives the same", () => {
  const texts = [...SOURCES.map(([source]) => source), ...LUA_TEXTS];
  function expectSame(call, inputs, twin) {
    const results = textsInLuaJit(
      `require('ljprof.blank').${call}`,
      inputs.map((text) => [text]),
    );
    expect(inputs.filter((text, at) => results[at] !== twin(text)).slice(0, 5)).toEqual([]);
  }

  test('source', () => expectSame('source(...)', texts, blankLua));

  test.each([true, false])('chunk names, where text is kept: %s', (keepsText) =>
    expectSame(`chunk_name(..., ${!keepsText})`, texts, (text) =>
      Buffer.from(blankChunkName(Buffer.from(text), keepsText)).toString(),
    ),
  );

  test('names of fibers', () => {
    const pieces = '1 20 3301 1.2. . : :: [ ] @ / - _ % fe80 a x localhost'.split(' ');
    const names = [...FIBERS.map(([name]) => name), ...randomTexts(pieces, 20_000)];
    expectSame('fiber_name(...)', names, maskFiberName);
  });
});
