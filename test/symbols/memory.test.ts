import { execFileSync } from 'node:child_process';
import {
  closeSync,
  copyFileSync,
  openSync,
  readFileSync,
  truncateSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { ElfBinary, ElfFile } from '@ljprof/symbolizer';
import { decompressors } from '../../packages/node/src/naming/binaries/decompressors';
import { demangler } from '../../packages/node/src/naming/demangler';
import { dumpPath, ROOT, scratchFolder } from '../support/files';
import { ElfBytes, u64 } from './elf-bytes';
import { addressOf } from './support';

const scratch = scratchFolder();
const MIB = 2 ** 20;
const ADDRESS = addressOf('_ZN4bank7AccountIjE7depositEj');

/** Runs the body of an async function, with the built library as `ljprof`, in a process of its own. */
function measure(body) {
  const program = `const ljprof = require(${JSON.stringify(ROOT)});
    (async () => { ${body} })().then((result) =>
      console.log(JSON.stringify({ result, peak: process.resourceUsage().maxRSS * 1024 })));`;
  // A process that is forked straight from jest starts with jest's peak.
  const args = ['-c', '"$0" -e "$1"; exit', process.execPath, program];
  return JSON.parse(execFileSync('sh', args, { encoding: 'utf8' }));
}

test('a binary of over 4 GiB is read in under 150 MB', () => {
  const path = join(scratch, 'huge.so');
  const elf = new ElfBytes('gcc-dwarf5.so');
  const file = openSync(path, 'w');
  let end = 5 * 2 ** 30;
  for (const name of ['.debug_info', '.debug_line', '.debug_str', '.strtab']) {
    const contents = elf.contents(name);
    writeSync(file, contents, 0, contents.length, end);
    contents.fill(0);
    elf.setHeader(name, { offset: end, size: 2 ** 32 + 1 });
    end += 2 ** 32 + 1;
  }
  writeSync(file, elf.setHeader('.debug_aranges', { size: 0 }).bytes, 0, elf.bytes.length, 0);
  closeSync(file);
  truncateSync(path, end);

  const { result, peak } = measure(`const binary = await ljprof.openBinary(${JSON.stringify(path)});
    return [...binary.lookup(${ADDRESS}).map((frame) => frame.function + ':' + frame.line), ...binary.warnings];`);
  expect(result).toEqual([
    'bank::Account<unsigned int>::deposit:15',
    'bank::(anonymous namespace)::settle:25',
  ]);
  expect(peak).toBeLessThan(150e6);
});

test('twenty binaries take about the memory of one', () => {
  // Each is a library of the recording, with 40 MiB of strings to decompress.
  const elf = new ElfBytes('../workloads/luajit/native.so');
  const strings = Buffer.concat([elf.contents('.debug_str')], 40 * MIB);
  strings.fill(readFileSync(dumpPath('tarantool/cpu-shop')), MIB, 4 * MIB);
  elf.setHeader('.debug_str', { flags: 0x800 });
  elf.replace('.debug_str', u64(1), u64(strings.length), u64(1), deflateSync(strings));
  const paths = Array.from({ length: 20 }, (_, copy) => join(scratch, `copy-${copy}.so`));
  writeFileSync(paths[0], elf.bytes);
  for (const path of paths.slice(1)) copyFileSync(paths[0], path);

  const use = (binaries) =>
    measure(`const names = new Set();
      for (const path of ${JSON.stringify(binaries)}) {
        const binary = await ljprof.openBinary(path);
        names.add(binary.lookup(0x13e4)[0].function);
        binary.close();
      }
      return [...names];`);
  const [one, twenty] = [use(paths.slice(0, 1)), use(paths)];
  expect(twenty.result).toEqual(['ledger::digest']);
  expect(twenty.peak - one.peak).toBeLessThan(30 * MIB);
});

test('opening reads only the headers, and a lookup only its own pieces', () => {
  const elf = new ElfBytes('gcc-dwarf5.so');
  for (const name of ['.debug_info', '.debug_line', '.debug_str']) {
    elf.replace(name, elf.contents(name), Buffer.alloc(4 * MIB));
  }
  let bytesRead = 0;
  const read = (into, position) => {
    bytesRead += into.length;
    return elf.bytes.copy(into, 0, position);
  };
  const file = new ElfFile({ name: 'large', size: elf.bytes.length, read });
  const binary = new ElfBinary({ elf: file, decompressors, demangler });
  expect(bytesRead).toBeLessThanOrEqual(64 * 1024);
  expect(binary.framesAt(ADDRESS)).toHaveLength(2);
  expect(bytesRead).toBeLessThanOrEqual(256 * 1024);
});
