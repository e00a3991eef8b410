import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { openBinary } from '../../packages/node/src/library';
import { scratchFolder } from '../support/files';
import { ElfBytes, u32, u64, unitOf } from './elf-bytes';
import { addressOf, fixture, lookUp } from './support';

const scratch = scratchFolder();
const path = join(scratch, 'damaged.so');
const ADDRESS = addressOf('exported');

function written(bytes) {
  writeFileSync(path, bytes);
  return path;
}

describe('a file that cannot be used is an error', () => {
  const whole = readFileSync(fixture('gcc-dwarf5.so'));
  const patched = (offset, bytes) =>
    Buffer.from(whole).fill(Buffer.from(bytes), offset, offset + bytes.length);
  const table = Number(whole.readBigUInt64LE(40));
  const manySections = patched(60, [0, 0]).fill(0x7f, table + 32, table + 36);

  test.each([
    ['empty', Buffer.alloc(0), 'bad-binary', 'not an ELF file'],
    ['text', Buffer.from('#!/bin/sh\n'), 'bad-binary', 'not an ELF file'],
    ['cut in its header', whole.subarray(0, 30), 'bad-binary', 'the ELF header is cut short'],
    ['cut', whole.subarray(0, 4000), 'bad-binary', 'the table of sections lies past the end'],
    ['of no class', patched(4, [9]), 'bad-binary', 'the ELF header is damaged'],
    ['with no sections', patched(40, u64(0)), 'bad-binary', 'it has no table of sections'],
    ['with too many', manySections, 'over-limit', 'it is past the limit of 1000000 sections'],
  ])('%s', async (_, bytes, code, reason) => {
    await expect(openBinary(written(bytes))).rejects.toMatchObject({
      code,
      message: expect.stringContaining(`${path}: ${reason}`),
    });
  });

  test('missing, or a folder', async () => {
    await expect(openBinary(join(scratch, 'none'))).rejects.toMatchObject({ code: 'not-found' });
    await expect(openBinary(scratch)).rejects.toThrow('it is a folder, not a file');
  });
});

describe('damaged DWARF leaves the symbols, with one warning', () => {
  // One block, of 98,000 matches of 64 KiB each.
  const ENDLESS_ZSTD = Buffer.from('28b52ffd20c84d000000ffffff5400023401', 'hex');
  const ROOT = [1, 0x11, 1, 0, 0];
  const compressed = (method, size, data) => (elf) =>
    elf
      .setHeader('.debug_info', { flags: 0x800 })
      .replace('.debug_info', u64(method), u64(size), u64(1), data);
  const crafted = (abbreviations, entries) => (elf) =>
    elf
      .replace('.debug_abbrev', ROOT, abbreviations, [0])
      .replace('.debug_info', unitOf([1].concat(entries)));
  // A function with an address, a length of one byte, and an abstract origin.
  const FUNCTION = [2, 0x2e, 0, 0x11, 0x01, 0x12, 0x0b, 0x31, 0x11, 0, 0];
  // A function with a name in place, and an inlined call whose origin is a reference of one byte.
  const NAMED_CALLS = [
    2, 0x2e, 1, 0x11, 1, 0x12, 0x0b, 3, 8, 0, 0, 3, 0x1d, 1, 0x11, 1, 0x12, 0x0b, 0x31, 0x11, 0, 0,
  ];
  const manyLongNames = () =>
    [2, ...u64(ADDRESS), 1].concat(
      Array(1e6).fill(97),
      0,
      Array(900)
        .fill([3, ...u64(ADDRESS), 1, 12])
        .flat(),
    );

  test.each([
    ['past the end of the file', (elf) => elf.setHeader('.debug_info', { size: 2 ** 40 })],
    ['version 9 is unknown', (elf) => elf.contents('.debug_info').fill(9, 4, 5)],
    ['.debug_info is cut short', (elf) => elf.contents('.debug_info').fill(0xee, 0, 4)],
    ["line table's header is damaged", (elf) => elf.contents('.debug_line').fill(0, 16, 17)],
    ['never ends', (elf) => elf.contents('.debug_abbrev').fill(0x80)],
    ['unknown method 7', compressed(7, 10, [0])],
    ['limit of 1073741824 bytes', compressed(1, 2 ** 40, [0])],
    ['does not decompress', compressed(2, 2 ** 29, u32(0xfd2fb528))],
    ['does not decompress', compressed(1, 100, deflateSync(Buffer.alloc(1e6)))],
    ['does not decompress', compressed(2, 200, ENDLESS_ZSTD)],
    ['lacks the code 5', crafted([], [5])],
    ['unknown form 0x7f', crafted([2, 0x34, 0, 3, 0x7f, 0, 0], [2, 0])],
    ['names itself', crafted([2, 0x34, 0, 3, 0x16, 0, 0], [2, 0x16, 0x16, 0x16])],
    ['limit of 1000 levels', crafted([], Array(2000).fill(1))],
    ['limit of 255 attributes', crafted([2, 0x34, 0, ...Array(600).fill(0x19), 0, 0], [2])],
    ['limit of 32 references', crafted(FUNCTION, [2, ...u64(ADDRESS), 1, 12, 0])],
    ['steps to look up', crafted(NAMED_CALLS, manyLongNames())],
    ['bytes in a name', crafted([2, 0x34, 0, 3, 8, 0, 0], Array(2 ** 20 + 9).fill(2))],
  ])('%s', async (reason, damage) => {
    const elf = new ElfBytes('gcc-dwarf5.so');
    damage(elf);
    const { frames, warnings } = await lookUp(written(elf.bytes), [ADDRESS, ADDRESS + 1]);
    expect(frames.get(ADDRESS)).toMatch(/^exported/);
    expect(warnings).toEqual([
      { code: 'binary-damaged', source: path, message: expect.stringContaining(reason) },
    ]);
  });
});

test('damage to one unit, or to one table, loses nothing of the others', async () => {
  const elf = new ElfBytes('gcc-dwarf5.so');
  elf.contents('.debug_info').fill(9, 4, 5);
  elf.contents('.debug_aranges').fill(0xee);
  elf.setHeader('.symtab', { size: 2 ** 40 });
  const address = addressOf('_ZN4bank9close_dayEv');
  const { frames } = await lookUp(written(elf.bytes), [address]);
  expect(frames.get(address)).toBe('_ZN4bank9close_dayEv /src/sample.cpp:32');
});

test('a file that shrinks while it is open gets a warning', async () => {
  const elf = new ElfBytes('gcc-dwarf5.so');
  const info = elf.contents('.debug_info');
  elf.replace('.debug_loclists', Buffer.alloc(100_000)).replace('.debug_info', info);
  const binary = await openBinary(written(elf.bytes));
  truncateSync(path, 50_000);
  expect(binary.lookup(ADDRESS)).toEqual([{ function: 'exported', symbol: 'exported' }]);
  expect(binary.warnings[0].message).toContain('it shrank while it was read');
  binary.close();
});
