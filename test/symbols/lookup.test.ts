import { copyFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { openBinary } from '../../packages/node/src/library';
import { buildIdOf } from '@ljprof/symbolizer';
import { scratchFolder } from '../support/files';
import { ElfBytes, u32, u64 } from './elf-bytes';
import { addressOf, expectedFrames, fixture, lookUp } from './support';

const scratch = scratchFolder();
const EXPECTED = expectedFrames('gcc-dwarf5');
const IN_MIX = addressOf('mix /src/sample.h:3 < step /src/sample.c:11 < hidden');

function place(name, ...parts) {
  const path = join(scratch, ...parts);
  mkdirSync(dirname(path), { recursive: true });
  copyFileSync(fixture(name), path);
  return path;
}

async function framesAt(path, address, options?) {
  const { frames, warnings } = await lookUp(path, [address], options);
  return [frames.get(address), ...warnings.map(({ message }) => message)];
}

test.each([
  'gcc-dwarf2.so',
  'gcc-dwarf4-32bit.so',
  'gcc-dwarf5.so',
  'clang-dwarf5.so',
  'clang-big-endian.so',
  'gcc-object.o',
  'gcc-object-32bit.o',
])('every address of %s has the frames that LLVM gave it', async (name) => {
  const expected = expectedFrames(name.replace(/\.\w+$/, ''));
  expect(expected.size).toBeGreaterThan(100);
  expect(await lookUp(fixture(name), expected.keys())).toEqual({ frames: expected, warnings: [] });
});

test.each(['zlib.so', 'zdebug.so', 'zstd.so', 'sample.debug'])(
  '%s gives the same answers as the plain file',
  async (name) => {
    const found = await lookUp(fixture(`forms/${name}`), EXPECTED.keys());
    expect(found).toEqual({ frames: EXPECTED, warnings: [] });
  },
);

test('a zstd section may be several frames', async () => {
  const plain = new ElfBytes('gcc-dwarf5.so');
  const info = plain.contents('.debug_info');
  const rawFrame = (part) => [
    ...[...u32(0xfd2fb528), 0xa0, ...u32(part.length)],
    ...[...u32(part.length * 8 + 1).slice(0, 3), ...part],
  ];
  const header = [...u64(2), ...u64(info.length), ...u64(1)];
  plain.setHeader('.debug_info', { flags: 0x800 });
  plain.replace('.debug_info', header, rawFrame(info.subarray(0, 99)), rawFrame(info.subarray(99)));
  writeFileSync(join(scratch, 'frames.so'), plain.bytes);
  expect((await lookUp(join(scratch, 'frames.so'), EXPECTED.keys())).frames).toEqual(EXPECTED);
});

test('frames are demangled, innermost first', async () => {
  const binary = await openBinary(fixture('gcc-dwarf5.so'));
  const frames = binary.lookup(BigInt(addressOf('_ZN4bank7AccountIjE7depositEj')));
  expect(frames.map((frame) => [frame.function, frame.file, frame.line])).toEqual([
    ['bank::Account<unsigned int>::deposit', '/src/sample.cpp', 15],
    ['bank::(anonymous namespace)::settle', '/src/sample.cpp', 25],
  ]);
  for (const address of [-1, 0.5, 2n ** 64n, '0x10']) {
    expect(() => binary.lookup(address)).toThrow('an address must be a whole number');
  }
  binary.close();
  binary.close();
  expect(() => binary.lookup(0)).toThrow('the binary is closed');
});

test.each(['gcc-dwarf5.so', 'clang-dwarf5.so'])(
  'code that the linker dropped from %s claims no address',
  async (name) => {
    const { frames } = await lookUp(fixture(name), [0, 1, 8, 2n ** 64n - 1n]);
    expect([...frames.values()]).toEqual(['', '', '', '']);
  },
);

test('without DWARF a symbol names its own bytes, and no others', async () => {
  expect(await framesAt(fixture('forms/symbols-only.so'), IN_MIX)).toEqual(['hidden']);
  expect(await framesAt(fixture('forms/stripped.so'), addressOf('exported'))).toEqual(['exported']);
  expect(await framesAt(fixture('forms/stripped.so'), IN_MIX)).toEqual(['']);
});

describe('a separate debug file', () => {
  const FOUND = [EXPECTED.get(IN_MIX)];
  const id = buildIdOf(new ElfBytes('gcc-dwarf5.so').elf);
  const byId = ['.build-id', id.slice(0, 2), `${id.slice(2)}.debug`];

  test('is found by build id', async () => {
    place('forms/sample.debug', 'ids', ...byId);
    const debugDirs = [join(scratch, 'absent'), join(scratch, 'ids')];
    expect(await framesAt(fixture('forms/stripped.so'), IN_MIX, { debugDirs })).toEqual(FOUND);
  });

  test.each([
    ['beside', 'beside'],
    ['hidden', 'hidden/.debug'],
    ['flat', 'flat-debug'],
    ['mirrored', `mirrored-debug/${scratch}/mirrored`],
  ])('is found by its link: %s', async (folder, debugFolder) => {
    const path = place('forms/linked.so', folder, 'app.so');
    place('forms/sample.debug', debugFolder, 'sample.debug');
    const debugDirs = [join(scratch, `${folder}-debug`)];
    expect(await framesAt(path, IN_MIX, { debugDirs })).toEqual(FOUND);
  });

  test('is found beside the target of a symbolic link', async () => {
    symlinkSync(fixture('forms/linked.so'), join(scratch, 'link.so'));
    expect(await framesAt(join(scratch, 'link.so'), IN_MIX)).toEqual(FOUND);
  });

  test('is refused if its build id differs', async () => {
    place('forms/rebuilt.so', 'wrong-id', ...byId);
    const debugDirs = [join(scratch, 'wrong-id')];
    expect(await framesAt(fixture('forms/stripped.so'), IN_MIX, { debugDirs })).toEqual([
      '',
      expect.stringMatching(/debug file is not used .*another build/),
    ]);
  });

  test('is refused if its checksum differs', async () => {
    const path = place('forms/linked.so', 'wrong-sum', 'app.so');
    const changed = Buffer.concat([readFileSync(fixture('forms/sample.debug')), Buffer.of(0)]);
    writeFileSync(join(scratch, 'wrong-sum', 'sample.debug'), changed);
    expect(await framesAt(path, IN_MIX)).toEqual(['', expect.stringMatching(/another build/)]);
  });

  test('that is missing gets a warning', async () => {
    expect(await framesAt(place('forms/linked.so', 'alone', 'app.so'), IN_MIX)).toEqual([
      '',
      'its debug file sample.debug was not found; names come from its symbols alone',
    ]);
  });
});

test.each([
  ['split.so', 'split DWARF'],
  ['dwz.so', 'dwz file'],
])('%s falls back to symbols, with one warning', async (name, cause) => {
  const { frames, warnings } = await lookUp(fixture(`forms/${name}`), EXPECTED.keys());
  const outermost = (text) => text.split(' < ').at(-1).split(' ')[0];
  expect([...frames.values()].map(outermost)).toEqual([...EXPECTED.values()].map(outermost));
  expect(warnings).toEqual([
    expect.objectContaining({ code: 'debug-info-unread', message: expect.stringContaining(cause) }),
  ]);
});
