import fc from 'fast-check';
import { topFunctions } from '@ljprof/profile';
import { aggregate } from '../../../../../test/support/aggregate';
import {
  arbitraryChunkSizes,
  arbitraryDump,
  split,
} from '../../../../../test/support/arbitrary-dumps';
import { encode, Encoder, MEMPROF } from '../../../../../test/support/encoder';
import { seededRandom } from '../../../../../test/support/random';
import { SymtabModel } from '../../../../../test/support/symtab-model';
import { stackLines } from '../../../../../test/support/text-profile';

const bySite = (profile, metric) =>
  Object.fromEntries(topFunctions(profile, metric).map(({ frame, self }) => [frame.name, self]));

function sums(blocks, valueOf) {
  const totals = {};
  for (const block of blocks) totals[block.site] = (totals[block.site] ?? 0) + valueOf(block);
  return totals;
}

/** The heap as a Map, copied whole at each new peak. */
function plainModel(events) {
  const symtab = new SymtabModel();
  const live = new Map();
  const allocated = [];
  const bytesOf = (blocks) => blocks.reduce((sum, { size }) => sum + size, 0);
  let atPeak = [];
  for (const event of events) {
    if (symtab.define(event)) continue;
    if (event.type !== 'alloc') live.delete(event.oldAddress);
    if (event.type === 'free') continue;
    allocated.push({ site: symtab.frameName(event.site), size: event.size });
    live.set(event.address, allocated.at(-1));
    if (bytesOf([...live.values()]) > bytesOf(atPeak)) atPeak = [...live.values()];
  }
  return {
    info: {
      allocatedBytes: bytesOf(allocated),
      liveBytes: bytesOf([...live.values()]),
      liveBlocks: live.size,
      peakLiveBytes: bytesOf(atPeak),
    },
    alloc_space: sums(allocated, ({ size }) => size),
    alloc_objects: sums(allocated, () => 1),
    inuse_space: sums(live.values(), ({ size }) => size),
    inuse_objects: sums(live.values(), () => 1),
    peak_space: sums(atPeak, ({ size }) => size),
  };
}

test('every metric agrees with a plain model, wherever the chunks are split', () => {
  fc.assert(
    fc.property(
      arbitraryDump('memprof', 80),
      arbitraryChunkSizes,
      fc.boolean(),
      ({ format, symbols, events }, sizes, heapAnalysis) => {
        const profile = aggregate(split(encode(format, symbols, events).bytes, sizes), {
          heapAnalysis,
        });
        const { info, ...metrics } = plainModel([...symbols, ...events]);
        expect(profile.dumps[0]).toMatchObject(info);
        if (!heapAnalysis) delete metrics.peak_space;
        for (const [metric, expected] of Object.entries(metrics))
          expect(bySite(profile, metric)).toEqual(expected);
        if (!heapAnalysis) return;
        const { timeline, sizes: classes } = profile.heap;
        expect([timeline.time.at(-1), timeline.live.at(-1), timeline.peak.live]).toEqual([
          info.allocatedBytes,
          info.liveBytes,
          info.peakLiveBytes,
        ]);
        expect(classes.reduce((sum, { bytes }) => sum + bytes, 0)).toBe(info.allocatedBytes);
      },
    ),
    { seed: 7, numRuns: 300 },
  );
});

test('a heap that outgrows its tables many times agrees too, with a bounded timeline', () => {
  const random = seededRandom(8);
  const encoder = new Encoder(MEMPROF).open();
  const sizes = new Uint8Array(1_500_000);
  for (let step = 0; step < 1_200_000; step++) {
    const block = random(sizes.length);
    const address = 0x7f0000000000 + 24 * block;
    if (sizes[block]) encoder.event({ type: 'free', oldAddress: address, oldSize: sizes[block] });
    sizes[block] = sizes[block] ? 0 : 1 + random(24);
    if (sizes[block]) encoder.event({ type: 'alloc', address, size: sizes[block] });
  }
  const { dumps, heap } = aggregate([encoder.close().take()]);
  expect(dumps[0]).toMatchObject({
    liveBytes: sizes.reduce((sum, size) => sum + size, 0),
    liveBlocks: sizes.filter(Boolean).length,
    earlierFrees: 0,
  });
  expect(heap.timeline.time.length).toBeGreaterThan(100);
  expect(heap.timeline.time.length).toBeLessThanOrEqual(257);
});

test('an allocation that failed holds nothing, and leaves the old block live', () => {
  const events = [
    { type: 'alloc', address: 0x1000, size: 10 },
    { type: 'alloc', address: 0, size: 2 ** 31 },
    { type: 'realloc', oldAddress: 0x1000, oldSize: 10, address: 0, size: 2 ** 31 },
  ];
  expect(aggregate([encode(MEMPROF, [], events).bytes]).dumps[0]).toMatchObject({
    liveBytes: 10,
    peakLiveBytes: 10,
  });
});

test('a site stands under its folder or kind, and its file', () => {
  const symbols = [
    { type: 'lua', address: 0x100, chunk: '@shop/cache.lua', line: 6 },
    { type: 'lua', address: 0x200, chunk: '@main.lua', line: 0 },
    { type: 'trace', number: 3, address: 0x100, line: 6 },
    { type: 'c', address: 0x300, name: 'json_decode' },
  ];
  const sites = [
    { lua: 0x100, line: 8 },
    { lua: 0x200, line: 2 },
    { trace: 3 },
    { trace: 4 },
    { c: 0x300 },
    {},
  ];
  const events = sites.map((site, index) => ({
    type: 'alloc',
    site,
    address: 0x1000 + index,
    size: 1,
  }));
  expect(stackLines(aggregate([encode(MEMPROF, symbols, events).bytes]))).toEqual([
    '[internal] 1',
    '[lua];[trace] #4 1',
    '[lua];main.lua;main.lua:2 1',
    '[native];json_decode 1',
    'shop;shop/cache.lua;[trace] shop/cache.lua:6 1',
    'shop;shop/cache.lua;shop/cache.lua:8 1',
  ]);
});

test('a flood of C symbols means the same whether it is read or passed over', () => {
  // Runs long enough to be remembered, which overlap, and which give some addresses two names.
  const run = (first, name) =>
    Array.from({ length: 150 }, (_, index) => ({
      type: 'c',
      address: BigInt(0x400000 + 16 * (first + (index % 140))),
      name: `${name}${index}`,
    }));
  const place = fc.constantFrom(0n, 5n, 120n, 300n).map((index) => 0x400000n + 16n * index);
  const step = fc.oneof(
    fc.constantFrom(
      run(0, 'a'),
      run(0, 'a'),
      run(0, 'b'),
      run(100, 'c'),
      run(300, 'd'),
      run(0, 'a').slice(0, 145),
    ),
    place.map((address) => [{ type: 'c', address, name: 'single' }]),
    place.map((c) => [{ type: 'alloc', site: { c }, address: c, size: 8 }]),
  );
  fc.assert(
    fc.property(
      fc.array(step, { maxLength: 30, size: 'max' }),
      fc.constantFrom(7, 500, 1e6),
      (steps, size) => {
        const events = steps.flat();
        const profile = aggregate(split(encode(MEMPROF, [], events).bytes, [size]));
        const symbols = events.filter(({ type }) => type === 'c');
        expect(bySite(profile, 'alloc_space')).toEqual(plainModel(events).alloc_space);
        expect(profile.dumps[0].repeatedSymbols).toBe(
          symbols.length - new Set(symbols.map(({ address }) => address)).size,
        );
      },
    ),
    { seed: 13, numRuns: 150 },
  );
});

test('crowded, scattered and large blocks, in regions that empty and fill, agree too', () => {
  const random = seededRandom(14);
  const addressAt = (step) =>
    [0x10000 + random(3000), 0x20000 + 32 * random(600), 2 ** 40 + 2 ** 14 * (step + random(300))][
      random(3)
    ];
  const live = [];
  const events = Array.from({ length: 20_000 }, (_, step) => {
    if (live.length > 0 && random(9) < 4)
      return { type: 'free', oldAddress: live.splice(random(live.length), 1)[0], oldSize: 1 };
    live.push(addressAt(step));
    return {
      type: 'alloc',
      site: { trace: random(40) },
      address: live.at(-1),
      size: [0, 24, 262_140, 262_141, 2 ** 35][random(5)],
    };
  });
  const { info, ...metrics } = plainModel(events);
  for (const heapAnalysis of [true, false]) {
    const profile = aggregate([encode(MEMPROF, [], events).bytes], { heapAnalysis });
    expect(profile.dumps[0]).toMatchObject(info);
    if (!heapAnalysis) delete metrics.peak_space;
    for (const [metric, expected] of Object.entries(metrics))
      expect(bySite(profile, metric)).toEqual(expected);
  }
});

test('more sites and sizes than the decoder keeps numbers for agree too', () => {
  const random = seededRandom(15);
  const sizes = new Map();
  const events = Array.from({ length: 60_000 }, () => {
    const [address, oldAddress] = [random(3000), random(3000)].map((at) => 0x40000000 + 48 * at);
    const [site, size, oldSize] = [{ trace: random(5) }, random(17_000), sizes.get(oldAddress)];
    const type = oldSize === undefined ? 'alloc' : ['alloc', 'realloc', 'free'][random(3)];
    if (type !== 'alloc') sizes.delete(oldAddress);
    if (type !== 'free') sizes.set(address, size);
    return { type, site, address, size, oldAddress, oldSize };
  });
  const { bytes } = encode(MEMPROF, [], events);
  const { info, ...metrics } = plainModel(events);
  const profile = aggregate([bytes]);
  expect(profile.dumps[0]).toMatchObject(info);
  for (const [metric, expected] of Object.entries(metrics))
    expect(bySite(profile, metric)).toEqual(expected);
  const counted = aggregate([bytes], { heapAnalysis: false, allocationsOnly: true });
  expect(bySite(counted, 'alloc_space')).toEqual(metrics.alloc_space);
});

test('blocks are found again when many regions outgrow their tables within one batch', () => {
  const addresses = Array.from(
    { length: 2000 },
    (_, block) => 0x40000000 + 2 ** 14 * (block % 40) + 136 * Math.floor(block / 40),
  );
  const events = addresses.flatMap((address, block) => [
    { type: 'alloc', site: { trace: block % 7 }, address, size: 40 },
    ...(block % 3 === 2 ? [{ type: 'free', oldAddress: addresses[block - 2], oldSize: 40 }] : []),
  ]);
  expect(aggregate([encode(MEMPROF, [], events).bytes]).dumps[0]).toMatchObject({
    liveBlocks: 2000 - 666,
    earlierFrees: 0,
  });
});

test("blocks are kept and freed rightly after the kernel's memory has grown", () => {
  // With a region each, this many need more than the memory that either build starts with.
  const blocks = 700_000;
  const addressOf = (block) => 0x7f0000000000 + 2 ** 14 * block;
  const encoder = new Encoder(MEMPROF).open();
  for (let block = 0; block < blocks; block++)
    encoder.event({ type: 'alloc', address: addressOf(block), size: 40 });
  for (let block = 0; block < blocks; block += 10)
    encoder.event({ type: 'free', oldAddress: addressOf(block), oldSize: 40 });
  const bytes = encoder.close().take();
  for (const heapAnalysis of [true, false]) {
    expect(aggregate([bytes], { heapAnalysis }).dumps[0]).toMatchObject({
      liveBlocks: 630_000,
      liveBytes: 630_000 * 40,
      peakLiveBytes: blocks * 40,
      earlierFrees: 0,
    });
  }
});
