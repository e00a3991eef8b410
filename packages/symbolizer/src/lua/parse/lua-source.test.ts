import { LuaSource } from './lua-source';

const nameAt = (text, functionLine = 1, line = functionLine) =>
  new LuaSource(text).functionOf({ line, functionLine })?.name;

test.each([
  ['function run() end', 'run'],
  ['local function run() end', 'run'],
  ['function M.a.b() end', 'M.a.b'],
  ['function Queue:push() end', 'Queue:push'],
  ['local x, run = 1, function() end', 'run'],
  ['M.run = M.run or function() end', 'M.run'],
  ["M['run'] = function() end", 'M[…]'],
  ["routes['/a b'] = function() end", 'routes[…]'],
  ['handlers[kind] = function() end', 'handlers[kind]'],
  ['local M = { on = { open = function() end } }', 'M.on.open'],
  ['local steps = { 1, function() end }', 'steps[2]'],
  ['return { run = function() end }', 'run'],
  ['setmetatable({}, { __index = function() end })', '__index'],
  ['local T = setmetatable({}, { __index = function() end })', 'T.__index'],
  ['return setmetatable(M, { __call = function() end })', 'M.__call'],
  ["ffi.metatype('struct ibuf', { __gc = function() end })", '__gc'],
  ['ffi.metatype(tuple_t, { __index = { len = function() end } })', 'tuple_t.__index.len'],
  ['local mt = { __index = function() end }', 'mt.__index'],
  ['local Queue = class { put = function() end }', 'Queue.put'],
  ['server:route({ handler = function() end })', 'handler for server:route'],
  ['local f = wrap(function() end)', 'f = wrap(…)'],
  ['M.f = cached(60, traced(function() end))', 'M.f = cached(traced(…))'],
  ['local ok = pcall(function() end)', 'callback of pcall'],
  ['x = (function() end)()', 'initializer of x'],
  ['(function() end)()', 'closure'],
  ['table.sort(rows, function() end)', 'callback of table.sort'],
  ['box.space.a:pairs(1):each(function() end)', 'callback of box.space.a:pairs():each'],
  ['run { function() end }', 'callback of run'],
  ['return function() end', 'closure'],
  ['local function счёт() end', 'счёт'],
  ['t\u202e = function() end', 't\\xE2\\x80\\xAE'],
  ['local a, b = function() end, function() end', 'a or b'],
])('%s is named %s', (text, name) => {
  expect(nameAt(text)).toBe(name);
});

test('a closure is named by the function around it, and line 0 is the main chunk', () => {
  const text = 'function M.counter()\n  return function()\n  end\nend\n';
  expect(new LuaSource(text).functionOf({ functionLine: 2 })).toEqual({
    name: 'closure in M.counter',
    firstLine: 2,
    lastLine: 3,
  });
  expect(nameAt(text, 0)).toBe('main chunk');
});

test('a table with no name is known by the function that makes it', () => {
  const text = 'function M.new()\n  return setmetatable({}, { __index = function() end })\nend';
  expect(nameAt(text, 2)).toBe('__index in M.new');
});

test('a line whose function is not recorded belongs to the innermost that holds it', () => {
  const source = new LuaSource('function f()\n g(function()\n  a()\n end)\n b()\nend\nc()');
  const names = [1, 3, 5, 7].map((line) => source.functionOf({ line }).name);
  expect(names).toEqual(['f', 'callback of g', 'f', 'main chunk']);
});

test('a site tells apart the functions of one line where it can', () => {
  expect(nameAt('local a, b = function() end, function()\n  return {}\nend', 1, 2)).toBe('b');
});

test('a function is where LuaJIT records it', () => {
  expect(nameAt('function\nf\n() end', 1)).toBe('f');
  expect(nameAt('local function -- why (not)\nf\n() end', 3)).toBe('f');
  expect(nameAt('f = function --[[ (\n ]] () end', 2)).toBe('f');
  expect(nameAt('\ufeff#!/usr/bin/env tarantool\r\n\rfunction f() end', 3)).toBe('f');
});

test.each([
  'x = 1ULL + 2LL + 0xffull + 3LLU + 12.5i + 0x1p-2 + 0x.8 + 0b101 + 0B1ULL',
  'for i = 1, 2 do goto next; local y = 1 ::next:: end',
  'local goto = 1',
  'while x do goto a; ::a:: break; end; do return; end;',
  'x = "\\x41\\u{416}\\z   b\\255 \ufffd"',
])("LuaJIT's own syntax parses: %s", (line) => {
  expect(nameAt(`${line}\nfunction f() end`, 2)).toBe('f');
});

test.each([
  [{ functionLine: 2, line: 2 }, 'no function starts at line 2'],
  [{ functionLine: 1, line: 5 }, 'the function at line 1 does not reach line 5'],
  [{ functionLine: 0, line: 6 }, 'it has no line 6'],
  [{ functionLine: 1, line: 3 }, 'line 3 has no code'],
  [{ functionLine: 1, line: 2 }, undefined],
])('a frame at %j has the fault: %s', (frame, fault) => {
  const source = new LuaSource('function f()\n  g()\n  -- note\nend\nf()\n');
  expect(source.faultWith(frame)).toBe(fault);
});

test('text that is not Lua, or nests without end, fits nothing', () => {
  expect(new LuaSource('x = 1\nx = = 2').faultWith({})).toBe('it does not parse as Lua at line 2');
  expect(new LuaSource(`x = ${'('.repeat(1e6)}`).faultWith({})).toBe('it does not parse as Lua');
});

test('a chain of 100,000 fields gives a short name', () => {
  expect(nameAt(`a${'.b'.repeat(1e5)}.last = function() end`)).toMatch(/^….{94}\.last$/);
});
