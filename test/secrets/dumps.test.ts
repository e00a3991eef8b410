import { blankChunkName, chunkNameEdits, edited, editedSize } from '@ljprof/dump';
import { readProfile, topFunctions } from '../../packages/node/src/library';
import { split, streamOf } from '../support/arbitrary-dumps';
import { encode, FORMATS, MEMPROF } from '../support/encoder';
import { dumpBytes, RECORDINGS } from '../support/files';
import { describeWith } from '../support/tools';
import { inLuaJit } from './lua';

const TEXT = `login("${'SECRET '.repeat(30)}") -- SECRET`;

/** A chunk in the leading table and, where the format can, one in the stream. */
function dumpWith(format, chunk) {
  const isCpu = format.kind === 'sysprof';
  const use = (lua, at) =>
    isCpu
      ? { type: 'sample', state: 'LFUNC', lua: [{ lua, line: 0 }], host: [0x401000] }
      : { type: 'alloc', site: { lua, line: 1 }, address: 0x5000 + 64 * at, size: 64 };
  const define = (address) => ({ type: 'lua', address, chunk, line: 0 });
  const trace = { type: 'trace', number: 1, address: 0x1000, line: 1 };
  const leading = [define(0x1000), trace, { type: 'c', address: 0x400000, name: 'main' }];
  const loaded = format.streamVersion === (isCpu ? 2 : 3) ? [define(0x2000), use(0x2000, 9)] : [];
  const events = [use(0x1000, 0), use(0x1000, 1), ...loaded];
  return encode(format, leading.slice(0, format.symtabVersion), events).bytes;
}

async function scrubbed(bytes, sizes = [7, 1, 30]) {
  const edits = await chunkNameEdits(streamOf(split(bytes, sizes)), bytes.length, blankChunkName);
  const pieces = [];
  for await (const piece of edited(streamOf(split(bytes, sizes)), edits)) pieces.push(piece);
  const result = Buffer.concat(pieces);
  expect(result.length).toBe(editedSize(bytes.length, edits));
  return result;
}

const cuts = (bytes) => Array.from(bytes, (_, length) => bytes.subarray(0, length));
const functionsOf = async (bytes) =>
  topFunctions(await readProfile(bytes)).map(({ name, total }) => [name, total]);

test.each(FORMATS)('the client blanks %j, wherever it is cut', async (format) => {
  const dump = dumpWith(format, TEXT);
  expect(await scrubbed(dump)).toEqual(dumpWith(format, "login('...')"));
  for (const cut of cuts(dump)) expect((await scrubbed(cut, [999])).includes('SEC')).toBe(false);
});

test.each(['luajit/mem-names', 'luajit/cpu-names'])(
  '%s gives the same functions once it is blanked',
  async (name) => {
    const dump = dumpBytes(name);
    expect(await functionsOf(await scrubbed(dump, [65536]))).toEqual(await functionsOf(dump));
  },
);

test('what damage hides from the decoder is left out, and the rest is kept', async () => {
  const dump = dumpBytes('luajit/mem-leak');
  const at = dump.length >> 1;
  const damage = Buffer.concat([Buffer.alloc(32, 0xff), Buffer.from(TEXT)]);
  const result = await scrubbed(
    Buffer.concat([dump.subarray(0, at), damage, dump.subarray(at)]),
    [65536],
  );
  expect(result.includes('SECRET')).toBe(false);
  expect(result.subarray(-1000)).toEqual(dump.subarray(-1000));
  expect((await readProfile(result)).warnings.map(({ code }) => code)).toContain('damaged');
});

test('chunks that differ only in their strings are one site', async () => {
  const symbols = ['f("a")', 'f("b")'].map((chunk, at) => ({
    type: 'lua',
    address: 8 << at,
    chunk,
    line: 0,
  }));
  const events = symbols.map(({ address }) => ({
    type: 'alloc',
    site: { lua: address, line: 1 },
    address: address << 8,
    size: 8,
  }));
  const { values } = await readProfile(encode(MEMPROF, symbols, events).bytes);
  expect([...values.alloc_space]).toEqual([16]);
});

describeWith(['luajit'], "the agent's scrub_dump.lua", () => {
  /** Each result is the copy, and then the outcome. */
  const scrub = (dumps, size, options = '{}') =>
    inLuaJit(
      `(function(dump)
        local at, pieces = 1 - ${size}, {}
        local function read() at = at + ${size} return at <= #dump and dump:sub(at, at + ${size} - 1) or nil end
        local outcome = require('ljprof.scrub_dump')(read, function(piece) table.insert(pieces, piece) end, ${options})
        return table.concat(pieces) .. outcome
      end)(...)`,
      dumps.map((dump) => [dump]),
    );
  const whole = (bytes) => Buffer.concat([bytes, Buffer.from('whole')]);

  test.each(FORMATS.filter(({ kind }) => kind === 'memprof'))('blanks %j', (format) => {
    const dump = dumpWith(format, TEXT);
    const blanked = dumpWith(format, "login('...')");
    for (const size of [1, 5, 9999]) expect(scrub([dump], size)).toEqual([whole(blanked)]);
    const textless = dumpWith(format, blankChunkName(Buffer.from(TEXT), false));
    expect(scrub([dump], 64, '{no_sources = true}')).toEqual([whole(textless)]);
    for (const result of scrub(cuts(dump), 16)) {
      const copy = blanked.subarray(0, result.length - 'cut'.length);
      expect(result).toEqual(Buffer.concat([copy, Buffer.from('cut')]));
    }
  });

  test("gives the client's bytes for real dumps", async () => {
    for (const name of RECORDINGS.filter((each) => /mem-(2|names|reload)/.test(each))) {
      const dump = dumpBytes(name);
      const [result] = scrub([dump], 65536);
      expect([name, result.equals(whole(await scrubbed(dump, [65536])))]).toEqual([name, true]);
    }
  });
});
