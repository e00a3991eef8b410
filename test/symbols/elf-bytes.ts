import { readFileSync } from 'node:fs';
import { ElfFile } from '@ljprof/symbolizer';
import { fixture } from './support';

const SECTION_HEADER_SIZE = 64;
const FIELDS = { flags: 8, offset: 24, size: 32 };

/** A copy of a little-endian ELF64 fixture, to be changed. */
export class ElfBytes {
  constructor(name) {
    this.bytes = readFileSync(fixture(name));
    const read = (into, position) => this.bytes.copy(into, 0, position);
    this.elf = new ElfFile({ name, size: this.bytes.length, read });
  }

  /** A view of a section as it was at first. */
  contents(name) {
    const { offset, size } = this.elf.section(name);
    return this.bytes.subarray(offset, offset + size);
  }

  setHeader(name, fields) {
    const table = Number(this.bytes.readBigUInt64LE(40));
    const header = table + this.elf.section(name).index * SECTION_HEADER_SIZE;
    for (const [field, value] of Object.entries(fields)) {
      this.bytes.writeBigUInt64LE(BigInt(value), header + FIELDS[field]);
    }
    return this;
  }

  replace(name, ...parts) {
    const contents = Buffer.concat(parts.map((part) => Buffer.from(part)));
    this.setHeader(name, { offset: this.bytes.length, size: contents.length });
    this.bytes = Buffer.concat([this.bytes, contents]);
    return this;
  }
}

export function u32(value) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32LE(value);
  return [...bytes];
}

export const u64 = (value) => [...u32(value % 2 ** 32), ...u32(Math.floor(value / 2 ** 32))];

/** A unit of DWARF 4, for 64-bit addresses, whose abbreviations start their section. */
export function unitOf(entries) {
  return [...u32(7 + entries.length), 4, 0, ...u32(0), 8].concat(entries);
}
