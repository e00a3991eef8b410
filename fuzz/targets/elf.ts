import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ElfBinary, buildIdOf, debugLinkOf, ElfFile } from '@ljprof/symbolizer';
import { decompressors } from '../../packages/node/src/naming/binaries/decompressors';
import { demangler } from '../../packages/node/src/naming/demangler';
import { SectionFlag } from '../../packages/symbolizer/src/elf/elf-file';
import { DumpSymbols } from '../../packages/symbolizer/src/native/dump-symbols';
import { placeBinary } from '../../packages/symbolizer/src/native/load-address';

const FIXTURES = 'test-data/symbols';
const LOOKUPS_IN_A_SECTION = 24;
const MAX_SECTIONS = 4;

const dump = new DumpSymbols([
  { address: 0x7f00_0000_0280n, name: 'rare' },
  { address: 0x7f00_0000_02d0n, name: 'exported' },
]);

export default {
  name: 'elf',

  seeds: (): Uint8Array[] =>
    readdirSync(FIXTURES, { recursive: true, encoding: 'utf8' })
      .filter((name) => /\.(so|o|debug)$/.test(name))
      .sort()
      .map((name) => readFileSync(join(FIXTURES, name))),

  run(input: Uint8Array): void {
    const read = (into: Uint8Array, position: number): number => {
      const part = input.subarray(position, position + into.length);
      into.set(part);
      return part.length;
    };
    const elf = new ElfFile({ name: 'input', size: input.length, read });
    const binary = new ElfBinary({ elf, decompressors, demangler });
    const code = elf.sections.filter(({ flags }) => flags & SectionFlag.code);
    for (const { address, size } of code.slice(0, MAX_SECTIONS)) {
      for (let step = 0; step < LOOKUPS_IN_A_SECTION; step++) {
        binary.framesAt(address + Math.floor((size * step) / LOOKUPS_IN_A_SECTION));
      }
    }
    placeBinary(binary, dump);
    buildIdOf(elf);
    debugLinkOf(elf);
  },
};
