import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { ROOT } from '../support/files';

const PRELUDE = `
  for _, name in ipairs({'blank', 'excerpt', 'scrub_dump'}) do
    package.preload['ljprof.' .. name] = assert(loadfile(name .. '.lua'))
  end
  local function main(...) return BODY end
  for line in io.lines() do
    local values = {}
    for hex in line:gmatch('(%x*);') do
      values[#values + 1] = hex:gsub('..', function(byte) return string.char(tonumber(byte, 16)) end)
    end
    local result = main(unpack(values))
    print(result and (result:gsub('.', function(byte) return ('%02x'):format(byte:byte()) end)))
  end`;

/** What a Lua expression over the agent's modules gives for each list of strings, which it gets as `...`. */
export function inLuaJit(expression, calls) {
  const hex = (value) => `${Buffer.from(value).toString('hex')};`;
  const lines = execFileSync('luajit', ['-e', PRELUDE.replace('BODY', () => expression)], {
    cwd: join(ROOT, 'packages', 'agent', 'src', 'lua'),
    input: calls.map((values) => `${values.map(hex).join('')}\n`).join(''),
    encoding: 'latin1',
    maxBuffer: 1 << 30,
  }).split('\n');
  return lines.slice(0, -1).map((line) => (line === 'nil' ? undefined : Buffer.from(line, 'hex')));
}

export const textsInLuaJit = (expression, calls) =>
  inLuaJit(expression, calls).map((bytes) => bytes?.toString());
