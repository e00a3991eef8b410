import { readFileSync } from 'node:fs';
import { readProfile } from '../../packages/node/src/library';
import { nameProfile } from '../../packages/node/src/naming/name-profile';
import { symbolEntriesOf } from '../../packages/symbolizer/src/elf/symbol-table';
import { dumpPath, testData } from '../support/files';
import { stackLines, textProfile } from '../support/text-profile';
import { ElfBytes } from './elf-bytes';
import { addressOf, fixture } from './support';

const NATIVE = testData('workloads', 'luajit', 'native.so');
const BIAS = 0x7f12_3456_7000n;

describe('real recordings', () => {
  test('cpu-sandwich shows ledger::digest inlined under native_checksum', async () => {
    const profile = await readProfile(dumpPath('luajit/cpu-sandwich'), { binaries: [NATIVE] });
    const chain = 'native_checksum;ledger::digest;ledger::Tree<9>::walk;ledger::Tree<8>::walk 763';
    expect(stackLines(profile).filter((line) => line.endsWith(chain))).toHaveLength(1);
    expect(profile.warnings).toEqual([]);
    const source = readFileSync(testData('workloads', 'luajit', 'native.cpp'), 'utf8').split('\n');
    const digest = profile.frames.find(({ name }) => name === 'ledger::digest');
    expect(digest).toMatchObject({ file: './native.cpp', functionLine: 34, inlined: true });
    expect(source[digest.line - 1]).toContain('Tree<9>::walk(');
  });

  test('a memory site gains its file and line, and stays the leaf', async () => {
    const plain = await readProfile(dumpPath('luajit/mem-leak'));
    const named = await readProfile(dumpPath('luajit/mem-leak'), { binaries: [NATIVE] });
    expect(stackLines(named)).toEqual(stackLines(plain));
    expect(named.heap.sites.map(({ frame }) => named.frames[frame])).toContainEqual(
      expect.objectContaining({ name: 'native_buffer', file: './native.cpp', line: 57 }),
    );
  });

  test.each([
    ['tarantool/cpu-leaf', 'or the process had not loaded it'],
    ['luajit/mem-2.8.4', 'the dump has no C symbols'],
  ])('%s keeps its names, with a warning', async (dump, reason) => {
    const profile = await readProfile(dumpPath(dump), { binaries: [NATIVE] });
    expect(stackLines(profile)).toEqual(stackLines(await readProfile(dumpPath(dump))));
    expect(profile.warnings).toEqual([
      { code: 'binary-mismatch', source: NATIVE, message: expect.stringContaining(reason) },
    ]);
  });
});

/** The symbols that the profiler would write for a fixture. */
function symbolsOf(name, bias = BIAS) {
  const entries = symbolEntriesOf(new ElfBytes(name).elf);
  const names = new Map();
  entries.forEach((entry) => {
    if (entry.type === 2) names.set(bias + BigInt(entry.address), entries.nameOf(entry));
  });
  return [...names]
    .map(([address, name]) => ({ address, name }))
    .sort((a, b) => Number(a.address - b.address));
}

/** What one sample at an address of the fixture is named, and the warnings. */
async function nameAt(
  offset,
  {
    symbols = symbolsOf('gcc-dwarf5.so'),
    binary = 'gcc-dwarf5.so',
    isReturnAddress = true,
    bias = BIAS,
  } = {},
) {
  const address = bias + BigInt(offset);
  const { name } = symbols.findLast((symbol) => symbol.address <= address);
  const profile = {
    ...textProfile('f 1'),
    frames: [{ kind: 'native', name, symbol: name, address, isReturnAddress }],
  };
  const named = await nameProfile(profile, () => symbols, { binaries: [fixture(binary)] });
  return [...stackLines(named), ...named.warnings.map(({ message }) => message)];
}

const MIX = addressOf('mix /src/sample.h:3 < step /src/sample.c:11 < hidden');
const MISMATCH = expect.stringMatching(/symbols differ from the dump's, so it is another build/);

test('a return address belongs to the instruction before it', async () => {
  expect(await nameAt(MIX)).toEqual(['hidden 1']);
  expect(await nameAt(MIX + 1)).toEqual(['hidden;step;mix 1']);
});

test('a C function on the Lua stack is looked up as it is', async () => {
  expect(await nameAt(addressOf('exported'), { isReturnAddress: false })).toEqual(['exported 1']);
});

test('a debug file mends the names that a stripped library gave the dump', async () => {
  const symbols = symbolsOf('forms/stripped.so');
  expect(await nameAt(MIX + 1, { symbols, binary: 'forms/linked.so' })).toEqual([
    'hidden;step;mix 1',
  ]);
  expect(await nameAt(MIX + 1, { symbols, binary: 'forms/sample.debug' })).toEqual([
    'hidden;step;mix 1',
  ]);
});

test('a stripped library drops a name that is wrong, and keeps one that it merely lacks', async () => {
  const binary = 'forms/stripped.so';
  expect(await nameAt(MIX + 1, { binary, symbols: symbolsOf(binary) })).toEqual([
    '[stripped.so] 1',
  ]);
  expect(await nameAt(MIX + 1, { binary })).toEqual(['hidden 1']);
});

test('another build is refused', async () => {
  expect(await nameAt(MIX + 1, { binary: 'forms/rebuilt.so' })).toEqual([
    'hidden 1',
    expect.stringContaining('another build'),
  ]);
});

test.each([
  ['moved', (last) => [{ ...last, address: last.address + 4n }]],
  ['renamed', (last) => [{ ...last, name: 'other' }]],
  ['added', (last) => [last, { address: last.address + 4n, name: 'other' }]],
  ['removed', () => []],
])('so is one in which a single function was %s', async (_, change) => {
  const symbols = symbolsOf('gcc-dwarf5.so');
  symbols.push(...change(symbols.pop()));
  expect(await nameAt(MIX + 1, { symbols })).toEqual(['hidden 1', MISMATCH]);
});

test('a library that was loaded twice is found at both addresses', async () => {
  const bias = BIAS + 0x10000n;
  const symbols = [...symbolsOf('gcc-dwarf5.so'), ...symbolsOf('gcc-dwarf5.so', bias)];
  expect(await nameAt(MIX + 1, { symbols })).toEqual(['hidden;step;mix 1']);
  expect(await nameAt(MIX + 1, { symbols, bias })).toEqual(['hidden;step;mix 1']);
});
