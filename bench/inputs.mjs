// The benchmark's inputs, made from test-data/ and a seed. Each has `pieces()`, its bytes, and
// `total`, what its folded values must add up to; a heap also has `live`, its live bytes at the end.
import { closeSync, openSync, readFileSync, writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { build } from 'rolldown';
import { ROOT, WORK } from './measure.mjs';

const require = createRequire(import.meta.url);
const support = join(WORK, 'test-support.cjs');
await build({
  input: join(ROOT, 'bench', 'test-support.ts'),
  platform: 'node',
  output: { file: support, format: 'cjs' },
});
const { Encoder, MEMPROF, seededRandom, SYSPROF, tarOf } = require(support);
export const { evaluate } = require(support);
const { Decoder } = require('../dist/index.js');

const PIECE_SIZE = 1 << 20;
const END = Buffer.from([0x80]);

export function recording(name) {
  const path = join(ROOT, 'test-data', name);
  const bytes = gunzipSync(readFileSync(`${path}.bin.gz`));
  const expected = JSON.parse(readFileSync(`${path}.expected.json`, 'utf8'));
  const magic = expected.kind === 'sysprof' ? 'ljp\x02' : 'ljm\x03';
  const streamStart = bytes.indexOf(`\x80${magic}\0\0\0`, 0, 'latin1') + 8;
  return { bytes, expected, streamStart, total: expected.samples ?? expected.allocatedBytes };
}

/** Where a cut dump's last whole event ends: at the shortest length that still gives that event. */
function endOfWholeEvents(bytes) {
  const decoder = new Decoder({ symbols: true });
  let end = bytes.length - 4096;
  decoder.push(bytes.subarray(0, end));
  for (let at = end; at < bytes.length; at++) {
    if (decoder.push(bytes.subarray(at, at + 1)).length > 0) end = at + 1;
  }
  return end;
}

/** A recording's symbol table, and then its whole events again and again. */
export function repeated(name, times) {
  const { bytes, expected, streamStart, total } = recording(name);
  const events = bytes.subarray(streamStart, expected.complete ? -1 : endOfWholeEvents(bytes));
  return {
    kind: expected.kind,
    total: total * times,
    *pieces() {
      yield bytes.subarray(0, streamStart);
      for (let time = 0; time < times; time++) yield events;
      yield END;
    },
  };
}

/** `blocks` live blocks from 200 sites, and then as many frees and allocations in random order. */
export function largeHeap(blocks, seed) {
  const sites = Array.from({ length: 200 }, (_, index) => ({
    lua: 0x40010000 + 256 * index,
    line: 3,
  }));
  const symbols = sites.map(({ lua }, index) => ({
    type: 'lua',
    address: lua,
    chunk: `@model_${index}.lua`,
    line: 1,
  }));
  const addressOf = (block) => 0x7f0000000000 + 128 * block;
  return {
    kind: 'memprof',
    total: 0,
    live: 0,
    *pieces() {
      const random = seededRandom(seed);
      const encoder = new Encoder(MEMPROF).open(symbols);
      const sizes = new Uint8Array(blocks);
      this.total = this.live = 0;
      for (let step = 0; step < 2 * blocks; step++) {
        const block = step < blocks ? step : random(blocks);
        if (step >= blocks)
          encoder.event({ type: 'free', oldAddress: addressOf(block), oldSize: sizes[block] });
        const size = 24 + 8 * random(13);
        encoder.event({
          type: 'alloc',
          site: sites[random(sites.length)],
          address: addressOf(block),
          size,
        });
        this.total += size;
        this.live += size - sizes[block];
        sizes[block] = size;
        if (encoder.length >= PIECE_SIZE) yield encoder.take();
      }
      yield encoder.close().take();
    },
  };
}

/** cpu-killed's symbol table and samples as the encoder takes them, with each host function's extent. */
function realSamples() {
  const { bytes, streamStart } = recording('tarantool/cpu-killed');
  const events = new Decoder({ symbols: true }).push(bytes);
  const starts = events
    .filter(({ kind }) => kind === 'native')
    .map(({ address }) => Number(address));
  starts.sort((a, b) => a - b);
  const extents = new Map();
  const extentOf = (address) => {
    if (!extents.has(address)) {
      const next = starts.findIndex((start) => start >= address);
      extents.set(
        address,
        next > 0 ? [starts[next - 1], starts[next] - starts[next - 1]] : [address - 1, 1],
      );
    }
    return extents.get(address);
  };
  const frameOf = ({ kind, address, line, id }) =>
    kind === 'lua'
      ? { lua: Number(address), line }
      : kind === 'native'
        ? { c: Number(address) }
        : { builtin: id };
  const samples = events
    .filter(({ type }) => type === 'sample')
    .map(({ vmstate, lua, host }) => ({
      type: 'sample',
      state: vmstate,
      lua: lua.map(frameOf).reverse(),
      host: host.map(({ address }) => Number(address)).reverse(),
    }));
  return { head: bytes.subarray(0, streamStart), samples, extentOf };
}

function fromRealSamples(count, seed, write) {
  return {
    kind: 'sysprof',
    total: count,
    *pieces() {
      const { head, samples, extentOf } = realSamples();
      const random = seededRandom(seed);
      const encoder = Object.assign(new Encoder(SYSPROF), { isInStream: true });
      yield head;
      for (let index = 0; index < count; index++) {
        write(encoder, samples[index % samples.length], random, extentOf);
        if (encoder.length >= PIECE_SIZE) yield encoder.take();
      }
      yield encoder.close().take();
    },
  };
}

/** Real samples, with each host address moved to a random place in its function. */
export function scatteredAddresses(count, seed) {
  return fromRealSamples(count, seed, (encoder, sample, random, extentOf) => {
    const host = sample.host
      .map(extentOf)
      .map(([start, size]) => start + 1 + random(Math.min(size - 1, 4096)));
    encoder.event({ ...sample, host });
  });
}

/** Before each sample, a function and a trace are defined anew, at addresses and numbers in use. */
export function constantReloading(count, seed) {
  return fromRealSamples(count, seed, (encoder, sample, random) => {
    const address = 0x50000000 + 256 * random(4096);
    const number = 1 + random(1000);
    const line = 1 + 10 * random(4);
    encoder.event({ type: 'lua', address, chunk: `@rules/version_${random(500)}.lua`, line });
    encoder.event({ type: 'trace', number, address, line: line + 2 });
    const lua = [{ lua: address, line }];
    const choice = random(4);
    if (choice === 0) encoder.event({ type: 'sample', state: 'TRACE', trace: number, lua });
    else if (choice === 1)
      encoder.event({ type: 'sample', state: 'LFUNC', lua, host: sample.host.slice(0, 3) });
    else encoder.event(sample);
  });
}

/** A service that compiles a chunk for each request: each allocates one block, which is freed. */
export function manyChunks(
  count,
  textOf = (index) => `return function(row) return row.price > ${index} and row.city == 'Perm' end`,
) {
  return {
    kind: 'memprof',
    total: 64 * count,
    *pieces() {
      const encoder = new Encoder(MEMPROF).open([]);
      for (let index = 0; index < count; index++) {
        const [address, block] = [0x40000000, 0x50000000].map(
          (base) => base + 256 * (index % 4096),
        );
        encoder.event({ type: 'lua', address, chunk: textOf(index), line: 1 });
        encoder.event({ type: 'alloc', site: { lua: address, line: 1 }, address: block, size: 64 });
        encoder.event({ type: 'free', oldAddress: block, oldSize: 64 });
        if (encoder.length >= PIECE_SIZE) yield encoder.take();
      }
      yield encoder.close().take();
    },
  };
}

/** A .ljprof recording at 10 ms, whose stacks are the Lua stacks of a real service, in random order. */
export function longRecording(minutes, seed) {
  const total = minutes * 6000;
  const lines = ['ljprof samples 1', 'start 1790000000000', 'interval 10', 'fiber 1 pool'];
  const numbers = new Map();
  function numberOf({ name }) {
    if (!numbers.has(name)) {
      const [number, colon] = [numbers.size + 1, name.lastIndexOf(':')];
      numbers.set(name, number);
      lines.push(
        `chunk ${number} @${name.slice(0, colon)}`,
        `function ${number} ${number} ${name.slice(colon + 1)}`,
      );
    }
    return numbers.get(name);
  }
  const stacks = new Decoder()
    .push(recording('tarantool/cpu-callers-market').bytes)
    .map(({ lua }) => lua.filter(({ kind, name }) => kind === 'lua' && name))
    .filter(({ length }) => length > 0)
    .map((frames) => `${frames[0].line + 1} ${frames.map(numberOf).join(' ')}`);
  const random = seededRandom(seed);
  for (let sample = 1; sample <= total; sample++)
    lines.push(`sample ${10 * sample} 1 10000 0 I 1 0 ${stacks[random(stacks.length)]}`);
  const manifest = { format: 'ljprof', version: 1, engine: 'jit.profile', interval: 10 };
  const members = {
    'manifest.json': JSON.stringify(manifest),
    'samples.txt': `${lines.join('\n')}\nend ${10 * total}\n`,
  };
  return { kind: 'sysprof', total, pieces: () => [gzipSync(tarOf(members))] };
}

/** Writes an input to a file, and adds `path` and `megabytes` to it. */
export function onDisk(name, input) {
  const path = join(WORK, `${name}.bin`);
  const file = openSync(path, 'w');
  let bytes = 0;
  for (const piece of input.pieces()) bytes += writeSync(file, piece);
  closeSync(file);
  return Object.assign(input, { path, megabytes: Math.round(bytes / 1e6) });
}
