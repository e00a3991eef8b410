import fc from 'fast-check';
import { findLeaks, topFunctions } from '@ljprof/profile';
import { aggregate } from '../../../../../test/support/aggregate';
import { dumpBytes } from '../../../../../test/support/files';
import { seededRandom } from '../../../../../test/support/random';
import { SimulatedVm } from '../../../../../test/support/simulated-vm';

const [GARBAGE, FINALIZED, LEAK, FILLED_CACHE, ROTATING_CACHE] = [1, 2, 3, 4, 5];

/** A service with garbage, garbage that has finalizers, a small leak and two bounded caches. */
function serve(seed, baseBytes, requests) {
  const random = seededRandom(seed);
  const vm = new SimulatedVm(baseBytes);
  const recent = [];
  for (let request = 0; request < requests; request++) {
    for (let count = 3 + random(6); count > 0; count--)
      vm.allocate(GARBAGE, 24 + random(100), { isDead: true });
    vm.allocate(FINALIZED, 16, { isDead: true, hasFinalizer: true });
    if (random(4) === 0) vm.allocate(LEAK, 64);
    if (request < 50) vm.allocate(FILLED_CACHE, 48);
    recent.push(vm.allocate(ROTATING_CACHE, 32));
    if (recent.length > 20) recent.shift().isDead = true;
  }
  return vm;
}

const bytesOf = (blocks) => blocks.reduce((sum, { size }) => sum + size, 0);
const siteOf = ({ sites }, line) => sites.find(({ name }) => name === `app.lua:${line}`);
const services = fc.record({
  seed: fc.nat(),
  baseBytes: fc.integer({ min: 100_000, max: 300_000 }),
  requests: fc.integer({ min: 4000, max: 6000 }),
});

test('survivors are the live blocks past the stated age, and none of them is garbage', () => {
  fc.assert(
    fc.property(services, ({ seed, baseBytes, requests }) => {
      const vm = serve(seed, baseBytes, requests);
      const profile = aggregate([vm.stop()]);
      const leaks = findLeaks(profile);
      const { method, minimumAge } = profile.heap.leaks;
      const old = vm.live.filter(({ birth }) => vm.clock - birth >= minimumAge);
      expect(method).toBe('age');
      expect(leaks.sites.map(({ name, bytes, blocks }) => [name, bytes, blocks])).toEqual(
        [...new Set([`app.lua:${LEAK}`, ...leaks.sites.map(({ name }) => name)])].map((name) => {
          const blocks = old.filter(({ site }) => site === name);
          return [name, bytesOf(blocks), blocks.length];
        }),
      );
      expect(leaks.sites.reduce((sum, { bytes }) => sum + bytes, 0)).toBe(bytesOf(old));
      expect([siteOf(leaks, GARBAGE), siteOf(leaks, FINALIZED)]).toEqual([undefined, undefined]);
      // Nor is the age needlessly high.
      expect(vm.live.filter((block) => block.outlived >= 4 && !old.includes(block))).toEqual([]);
      expect([siteOf(leaks, LEAK).trend, siteOf(leaks, FILLED_CACHE).trend]).toEqual([
        'growing',
        'levelled',
      ]);
    }),
    { seed: 9, numRuns: 12 },
  );
});

test('after a final collection all that is live survived, even if a sweep was under way', () => {
  fc.assert(
    fc.property(
      services,
      fc.integer({ min: 1, max: 10 }),
      ({ seed, baseBytes, requests }, shorter) => {
        const vm = serve(seed, baseBytes, requests / shorter);
        vm.collectGarbage();
        vm.collectGarbage();
        const profile = aggregate([vm.stop()]);
        const leaks = findLeaks(profile);
        expect(profile.heap.leaks.method).toBe('collection');
        expect(profile.values.survived_space).toEqual(profile.values.inuse_space);
        // The ring's blocks are all new, as those of a leak that has just begun would be.
        expect(
          [LEAK, FILLED_CACHE, ROTATING_CACHE].map((line) => siteOf(leaks, line).trend),
        ).toEqual(['growing', 'levelled', 'unknown']);
        expect(leaks.suspects.map(({ name }) => name)).toEqual([`app.lua:${LEAK}`]);
      },
    ),
    { seed: 10, numRuns: 12 },
  );
});

test('short-lived blocks are those that no sweep spared', () => {
  fc.assert(
    fc.property(services, ({ seed, baseBytes, requests }) => {
      const vm = serve(seed, baseBytes, requests);
      const profile = aggregate([vm.stop()]);
      const garbage = vm.freed.filter(({ site }) => site === `app.lua:${GARBAGE}`);
      const selfOf = (metric, line) =>
        topFunctions(profile, metric).find(({ frame }) => frame.line === line)?.self ?? 0;
      expect(garbage.every(({ outlived }) => outlived === 0)).toBe(true);
      expect([selfOf('shortlived_space', GARBAGE), selfOf('shortlived_objects', GARBAGE)]).toEqual([
        bytesOf(garbage),
        garbage.length,
      ]);
      // Only the last few before each sweep's start can be mistaken.
      expect(selfOf('shortlived_objects', FINALIZED)).toBeLessThan(requests / 200);
    }),
    { seed: 11, numRuns: 6 },
  );
});

test('a recording with fewer than two sweeps is not conclusive', () => {
  expect(findLeaks(aggregate([serve(1, 1_000_000, 3000).stop()]))).toEqual({
    conclusive: false,
    sites: [],
    suspects: [],
  });
});

describe('a line that also makes garbage', () => {
  function trendAfter(keep, collections) {
    const vm = new SimulatedVm(100_000);
    const kept = [];
    for (let request = 0; request < 40_000; request++) {
      const block = vm.allocate(1, 56, { isDead: request % 50 !== 0 });
      if (!block.isDead) keep(block, kept, request / 40_000);
    }
    for (let count = 0; count < collections; count++) vm.collectGarbage();
    return siteOf(findLeaks(aggregate([vm.stop()])), 1).trend;
  }
  const lateLeak = (block, kept, progress) => (block.isDead = progress < 1 / 3);
  const cacheFullLate = (block, kept) => kept.push(block) > 320 && (kept.shift().isDead = true);

  test.each([0, 2])('with %i final collections', (collections) => {
    expect([trendAfter(lateLeak, collections), trendAfter(cacheFullLate, collections)]).toEqual([
      'growing',
      'levelled',
    ]);
  });
});

test("a table's hash part keeps its age as it grows", () => {
  const vm = new SimulatedVm(100_000);
  let hashPart = vm.allocate(LEAK, 48);
  for (let count = 1; count <= 2 ** 15; count++) {
    vm.allocate(GARBAGE, 56, { isDead: true });
    if (!Number.isInteger(Math.log2(count))) continue;
    const old = hashPart;
    hashPart = vm.allocate(LEAK, 48 + count);
    vm.encoder.event({
      type: 'free',
      site: { lua: 0x1000, line: LEAK },
      oldAddress: old.address,
      oldSize: old.size,
    });
  }
  expect(findLeaks(aggregate([vm.stop()])).sites).toEqual([
    { name: `app.lua:${LEAK}`, bytes: 48 + 2 ** 15, blocks: 1, trend: 'growing' },
  ]);
});

test('large blocks, whose every sweep is one burst, do not pass for a final collection', () => {
  for (let count = 300; count < 330; count++) {
    const vm = new SimulatedVm(2_000_000);
    for (let block = 0; block < count; block++) vm.allocate(GARBAGE, 100_000, { isDead: true });
    expect(findLeaks(aggregate([vm.stop()])).sites).toEqual([]);
  }
});

test.each([
  [3, {}, true],
  [0, {}, false],
  [0, { collected: true }, true],
])(
  'a final collection that finds %i blocks of garbage, with %j',
  (garbage, options, conclusive) => {
    const vm = new SimulatedVm(1e7);
    for (let block = 0; block < 1000; block++) vm.allocate(LEAK, 56, { isDead: block < garbage });
    vm.collectGarbage();
    const leaks = findLeaks(aggregate([vm.stop()]), options);
    expect([leaks.conclusive, leaks.sites.map(({ blocks }) => blocks)]).toEqual([
      conclusive,
      conclusive ? [1000 - garbage] : [],
    ]);
  },
);

describe('real recordings', () => {
  const leaksOf = (name) => findLeaks(aggregate([dumpBytes(name)]));

  test('tarantool/mem-leak has its planted leak first, and only that and its array grow', () => {
    const { conclusive, sites } = leaksOf('tarantool/mem-leak');
    expect([conclusive, sites[0].name]).toEqual([true, '[trace] shop/cache.lua:6']);
    expect(sites.filter(({ trend }) => trend === 'growing').map(({ name }) => name)).toEqual([
      sites[0].name,
      'shop/cache.lua:10',
    ]);
  });

  test('luajit/mem-leak ends with a collection, and has its three leaks first', () => {
    expect(leaksOf('luajit/mem-leak').sites.slice(0, 3)).toEqual([
      { name: 'leak.lua:8', bytes: 309285, blocks: 6001, trend: 'growing' },
      { name: 'leak.lua:12', bytes: 131080, blocks: 1, trend: 'growing' },
      { name: 'native_buffer', bytes: 82880, blocks: 20, trend: 'growing' },
    ]);
  });

  test.each([
    'tarantool/mem-shop',
    'tarantool/mem-killed',
    'tarantool/mem-symbol-flood',
    'luajit/mem-names',
  ])('%s is too short to tell', (name) => {
    expect(leaksOf(name)).toEqual({ conclusive: false, sites: [], suspects: [] });
  });
});

test.each([
  ['for ever is a suspect', Infinity, [`app.lua:${LEAK}`]],
  ['and dropped, again and again, is none', 2100, []],
])('an array that is filled %s', (_, batchSize, suspects) => {
  const vm = new SimulatedVm(100_000);
  let array;
  for (let request = 0, length = 0; request < 8390; request++, length++) {
    vm.allocate(GARBAGE, 400, { isDead: true });
    if (length === batchSize) [array.isDead, length] = [true, 0];
    if (length === 0) array = vm.allocate(LEAK, 24);
    else if (8 * length + 8 > array.size) vm.resize(array, 2 * array.size - 8);
  }
  expect(findLeaks(aggregate([vm.stop()])).suspects.map(({ name }) => name)).toEqual(suspects);
});

describe('one leak is one suspect', () => {
  const [CONNECT, SPAWN, BUSY] = [11, 21, 31];
  const library = (line) => ({ lua: 0x2000, line });
  const inFunction = (line) => ({ lua: 0x1000 + line, line });

  /** `serve` gets a function that allocates at a site, the number of the request, and the VM. */
  function suspectsOf(serve) {
    const vm = new SimulatedVm(100_000, [
      { type: 'lua', address: 0x2000, chunk: '@builtin/box/net_box.lua', line: 1 },
      ...[CONNECT, SPAWN, BUSY].map((line) => ({
        type: 'lua',
        address: 0x1000 + line,
        chunk: '@app.lua',
        line: line - 1,
      })),
    ]);
    const allocate = (at, isDead = false) => vm.allocate(at.line, 64, { at, isDead });
    for (let request = 0; request < 400; request++) {
      serve(allocate, request, vm);
      for (let count = 0; count < 100; count++) allocate(inFunction(BUSY), true);
    }
    return findLeaks(aggregate([vm.stop()])).suspects.map(
      ({ name, likelyCaller = name, alongWith = [] }) => [likelyCaller, alongWith.length + 1],
    );
  }

  test("two leaks of one request, in a library's blocks, each have the program's line", () => {
    const suspects = suspectsOf((allocate) => {
      allocate(inFunction(SPAWN), true);
      for (const line of [1, 2]) allocate(library(line));
      allocate(inFunction(CONNECT), true);
      for (const line of [3, 4, 5, 4, 5, 6]) allocate(library(line));
    });
    expect(suspects).toEqual([
      [`app.lua:${CONNECT}`, 4],
      [`app.lua:${SPAWN}`, 2],
    ]);
  });

  test("a library's table is part of the leak that it keeps, and a later table of numbers is not", () => {
    const vm = new SimulatedVm(100_000, [
      { type: 'lua', address: 0x2000, chunk: '@builtin/fiber.lua', line: 0 },
    ]);
    const registry = vm.allocate(7, 24, { at: library(7) });
    const numbers = vm.allocate(FILLED_CACHE, 24);
    for (let length = 0; length < 8000; length++) {
      vm.allocate(GARBAGE, 1000, { isDead: true });
      vm.allocate(LEAK, 64);
      // The numbers' array grows one step before the registry does.
      if (8 * length + 8 > registry.size) vm.resize(registry, 2 * registry.size - 8);
      if (8 * length + 16 > numbers.size) vm.resize(numbers, 2 * numbers.size - 8);
    }
    const { suspects } = findLeaks(aggregate([vm.stop()]));
    expect(
      suspects.map(({ name, likelyCaller, alongWith }) => [name, likelyCaller, alongWith]),
    ).toEqual([
      [`app.lua:${LEAK}`, undefined, ['builtin/fiber.lua:7']],
      [`app.lua:${FILLED_CACHE}`, undefined, undefined],
    ]);
  });

  test('a table that grows where a library makes one leak does not join that to another', () => {
    let registry;
    const suspects = suspectsOf((allocate, request, vm) => {
      allocate(inFunction(CONNECT));
      registry ??= vm.allocate(1, 24, { at: library(1) });
      if (8 * request + 8 > registry.size) vm.resize(registry, 2 * registry.size - 8);
      allocate(inFunction(SPAWN), true);
      allocate(library(1));
    });
    expect(suspects.map(([line]) => line).sort()).toEqual([
      `app.lua:${CONNECT}`,
      `app.lua:${SPAWN}`,
    ]);
  });

  describe('a compiled leak', () => {
    const TRACE = { trace: 1 };
    const vmWithTraceIn = (chunk) =>
      new SimulatedVm(100_000, [
        { type: 'lua', address: 0x2000, chunk, line: 40 },
        { type: 'trace', number: 1, address: 0x2000, line: 41 },
      ]);

    test.each([
      [1, [64, 48], `app.lua:${FILLED_CACHE}`],
      [1, [64, 48, 64, 48], `app.lua:${FILLED_CACHE}`],
      [2, [64, 48], undefined],
      [0.2, [64, 48], undefined],
    ])('before %d entries of an array, for blocks of %j, is kept at %s', (entries, sizes, line) => {
      const vm = vmWithTraceIn('@app.lua');
      const array = vm.allocate(FILLED_CACHE, 24);
      for (let step = 0; step < 6000; step++) {
        vm.allocate(GARBAGE, 1000, { isDead: true });
        for (const size of sizes) vm.allocate(41, size, { at: TRACE });
        if (8 * entries * step + 8 > array.size) vm.resize(array, 2 * array.size - 8);
      }
      const { suspects } = findLeaks(aggregate([vm.stop()]));
      expect(suspects.map(({ likelyCaller }) => likelyCaller)).toEqual(
        line ? [line] : [undefined, undefined],
      );
    });

    test.each([
      ['is a leak of its own if a table there gains as many keys', 1, 2],
      ['is part of the leak before it if that table gains more', 3, 1],
    ])("in a library's trace %s", (_, keys, count) => {
      const vm = vmWithTraceIn('@builtin/box/net_box.lua');
      let hash = vm.addOlder(768);
      for (let step = 1; step < 3000; step++) {
        vm.allocate(GARBAGE, 2000, { isDead: true });
        vm.allocate(LEAK, 64);
        vm.allocate(41, 24, { at: TRACE });
        if (24 * keys * step <= hash.size) continue;
        const { address: oldAddress, size: oldSize } = hash;
        hash = vm.allocate(41, 2 * oldSize, { at: TRACE });
        vm.encoder.event({ type: 'free', site: TRACE, oldAddress, oldSize });
      }
      expect(findLeaks(aggregate([vm.stop()])).suspects).toHaveLength(count);
    });
  });

  test('a busy line is not blamed for what follows it, and leaks at different rates stay apart', () => {
    const suspects = suspectsOf((allocate, request) => {
      for (const line of [1, 2, 1]) allocate(library(line));
      if (request % 5 === 0) allocate(library(3));
    });
    expect(suspects).toEqual([
      ['builtin/box/net_box.lua:1', 2],
      ['builtin/box/net_box.lua:3', 1],
    ]);
  });
});

test.each([
  [[0.1], true],
  [[0.1, 0.55], false],
])('large bursts at %j of a recording are cleared: %s', (times, conclusive) => {
  const vm = new SimulatedVm(100_000);
  for (let step = 0; step < 40_000; step++) {
    vm.allocate(GARBAGE, 400, { isDead: true });
    if (times.includes(step / 40_000)) for (let at = 0; at < 500; at++) vm.allocate(LEAK, 200);
  }
  const leaks = findLeaks(aggregate([vm.stop()]));
  expect([leaks.conclusive, leaks.suspects, leaks.growth?.[0].what]).toEqual([
    conclusive,
    [],
    conclusive ? undefined : 'luaHeap',
  ]);
});

describe('a site that gains ever less', () => {
  /** `rateAt` is in entries for each step, at a share of the recording. */
  function leaksAt(rateAt, add) {
    const vm = new SimulatedVm(300_000);
    for (let step = 0, due = 0; step < 10_000; step++) {
      vm.allocate(GARBAGE, 1000, { isDead: true });
      for (due += rateAt(step / 10_000); due >= 1; due--) add(vm);
    }
    const { conclusive, suspects, growth = [] } = findLeaks(aggregate([vm.stop()]));
    return [conclusive, suspects, ...growth.map(({ evidence }) => evidence)];
  }
  const addBlock = (size) => (vm) => vm.allocate(LEAK, size);
  const append = () => {
    let text = { size: 128 };
    return (vm) => {
      text.isDead = true;
      text = vm.allocate(LEAK, text.size + 4);
    };
  };

  test.each([
    ['slows as the heap grows', (time) => 0.1 / Math.sqrt(time + 0.01), addBlock(64)],
    ['falls with the traffic', (time) => 0.3 * (1 - 0.9 * time), addBlock(64)],
    ['drops to a trickle', (time) => (time < 0.4 ? 0.5 : 0.01), addBlock(64)],
    ['is of a few large blocks', (time) => (time < 0.1 ? 0.015 : 0.001), addBlock(4000)],
    ['is of a string', (time) => (time < 0.4 ? 0.1 : 0.015), append()],
  ])('is not cleared if it goes on: a leak that %s', (_, rateAt, add) => {
    expect(leaksAt(rateAt, add)).toEqual([
      false,
      [],
      expect.stringMatching(/^app\.lua:3 .* was still gaining at the end/),
    ]);
  });

  test.each([
    ['by random keys', (time) => Math.exp(-5 * time)],
    ['ever more slowly, up to its bound', (time) => Math.max(0, 0.75 - time)],
  ])('is cleared as a cache that has filled %s', (_, rateAt) => {
    expect(leaksAt(rateAt, addBlock(64))).toEqual([true, []]);
  });
});

test('a table that is a suspect counts the blocks that its line keeps', () => {
  const vm = new SimulatedVm(100_000);
  const array = vm.allocate(LEAK, 24);
  for (let length = 0; length < 8390; length++) {
    vm.allocate(GARBAGE, 400, { isDead: true });
    if (length < 1000) vm.allocate(LEAK, 100);
    if (8 * length + 8 > array.size) vm.resize(array, 2 * array.size - 8);
  }
  expect(findLeaks(aggregate([vm.stop()])).suspects).toMatchObject([
    { shape: 'table', bytes: array.size + 100_000 },
  ]);
});

describe('beside a cache of blocks of the same size, which was full before the recording', () => {
  const STEPS = 24_000;

  /** Each step replaces one entry. `leakEvery` is in steps, and `cleanEvery` delays the old entries' end. */
  function leaksWith({ entries, leakEvery = Infinity, leakAt = LEAK, cleanEvery = 1 }) {
    const vm = new SimulatedVm(1e6);
    const cache = Array.from({ length: entries }, () => vm.addOlder(64));
    for (let step = 1, oldest = 0; step <= STEPS; step++) {
      vm.allocate(GARBAGE, 1000, { isDead: true });
      cache.push(vm.allocate(ROTATING_CACHE, 64));
      while (step % cleanEvery === 0 && oldest < step) cache[oldest++].isDead = true;
      if (step % leakEvery < 1) vm.allocate(leakAt, 64);
    }
    const { conclusive, suspects, growth = [] } = findLeaks(aggregate([vm.stop()]));
    const causes = growth.map(({ evidence }) => evidence);
    return [conclusive, suspects.map(({ name }) => name), ...causes];
  }

  test.each([
    [0.2, 100],
    [0.4, 100],
    [0.7, 100],
    [2, 100],
    [1, 2],
    [2, 1.25],
  ])(
    'a leak shows if an entry lives for %d of the recording, and one step in %d leaks',
    (life, leakEvery) => {
      expect(leaksWith({ entries: life * STEPS, leakEvery })).toEqual([true, [`app.lua:${LEAK}`]]);
    },
  );

  test.each([0.2, 0.5, 0.7, 0.9, 2])('the cache alone is cleared, with a life of %d', (life) => {
    expect(leaksWith({ entries: life * STEPS })).toEqual([true, []]);
  });

  test('a cache that is cleaned now and then is no suspect', () => {
    expect(leaksWith({ entries: STEPS, cleanEvery: 0.4 * STEPS })[1]).toEqual([]);
  });

  test.each([
    ['is small beside its swings', { entries: STEPS, leakEvery: 400, cleanEvery: 2500 }],
    ["shares a slow cache's line", { entries: STEPS, leakEvery: 50, leakAt: ROTATING_CACHE }],
    ["shares a fast cache's line", { entries: 0.3 * STEPS, leakEvery: 50, leakAt: ROTATING_CACHE }],
  ])('a leak that %s is not cleared', (_, service) => {
    expect(leaksWith(service)).toEqual([false, [], expect.stringMatching(/as in a cache/)]);
  });
});

test.each([
  ['is no suspect', Infinity, []],
  ['does not hide a late leak', 10, [`app.lua:${LEAK}`]],
])('a queue whose code moves to another site %s', (_, leakEvery, suspects) => {
  const vm = new SimulatedVm(1e6);
  const queue = [];
  for (let step = 1; step <= 24_000; step++) {
    vm.allocate(GARBAGE, 1000, { isDead: true });
    queue.push(vm.allocate(step < 17_000 ? FILLED_CACHE : ROTATING_CACHE, 64));
    if (queue.length > 3000) queue.shift().isDead = true;
    if (step > 17_000 && step % leakEvery === 0) vm.allocate(LEAK, 64);
  }
  const leaks = findLeaks(aggregate([vm.stop()]));
  expect([leaks.conclusive, leaks.suspects.map(({ name }) => name)]).toEqual([true, suspects]);
});

describe('a table from before the recording', () => {
  /** `grow` is called at each of `times`, which are shares of the recording. */
  function causesOf(size, times, grow) {
    const vm = new SimulatedVm(300_000);
    const table = vm.addOlder(size, { site: `app.lua:${LEAK}` });
    for (let step = 0; step < 10_000; step++) {
      vm.allocate(GARBAGE, 1000, { isDead: true });
      if (times.includes(step / 10_000)) grow(vm, table);
    }
    const { suspects, growth = [] } = findLeaks(aggregate([vm.stop()]));
    return [...suspects, ...growth].map(({ evidence }) => evidence);
  }
  const double = (vm, array) => vm.resize(array, 2 * array.size - 8);
  const rehash = (vm, { address, size }) => {
    vm.allocate(LEAK, 2 * size);
    const site = { lua: 0x1000, line: LEAK };
    vm.encoder.event({ type: 'free', site, oldAddress: address, oldSize: size });
  };

  test.each([
    ['doubles early', 32_776, [0.1], double],
    ['doubles late', 32_776, [0.99], double],
    ['doubles twice, and is not yet due again', 32_776, [0.05, 0.4], double],
    ['outgrows its first size', 60_000, [0.1], (vm, array) => vm.resize(array, 65_544)],
    ['doubles its hash part', 24_576, [0.1], rehash],
  ])('is not cleared if it %s', (_, size, times, grow) => {
    expect(causesOf(size, times, grow)).toEqual([
      expect.stringMatching(/^app\.lua:3 .* a table from before the recording grew/),
    ]);
  });

  test('is cleared if it stops doubling', () => {
    expect(causesOf(32_776, [0.05, 0.1], double)).toEqual([]);
  });
});

test.each([
  [Infinity, 1_000_000],
  [40, 0],
])('old lists that each grow up to %d entries count as %d bytes of growth', (most, bytes) => {
  const vm = new SimulatedVm(300_000);
  const random = seededRandom(1);
  const lists = Array.from({ length: 500 }, () =>
    vm.addOlder(24, { site: 'app.lua:3', length: 0 }),
  );
  for (let step = 0; step < 80_000; step++) {
    if (step % 4 === 0) vm.allocate(GARBAGE, 400, { isDead: true });
    const list = lists[random(lists.length)];
    if (list.length < most && 8 * ++list.length + 8 > list.size) vm.resize(list, 2 * list.size - 8);
  }
  const { suspects, growth } = findLeaks(aggregate([vm.stop()]));
  expect(suspects[0]?.bytes ?? growth?.[0].amount ?? 0).toBeCloseTo(bytes, bytes ? -5 : 0);
});

test.each([
  [768, true],
  [1536, false],
])(
  'old tables of 768 bytes that are rehashed to %d, one by one, are cleared: %s',
  (size, isCleared) => {
    const vm = new SimulatedVm(100_000);
    const site = { lua: 0x1000, line: LEAK };
    for (let table = 1; table <= 1000; table++) {
      for (let count = 0; count < 10; count++) vm.allocate(GARBAGE, 1000, { isDead: true });
      vm.allocate(LEAK, size);
      vm.encoder.event({ type: 'free', site, oldAddress: 1024 * table, oldSize: 768 });
    }
    const { conclusive, suspects } = findLeaks(aggregate([vm.stop()]));
    expect([conclusive, suspects]).toEqual([isCleared, []]);
  },
);

test('a string table that the collector has halved is no growth', () => {
  const vm = new SimulatedVm(100_000);
  for (let step = 0; step < 30_000; step++) {
    vm.allocate(GARBAGE, 1000, { isDead: true });
    if (step % 1000 === 0) vm.allocate(0, step === 5000 ? 2 ** 20 : 1500, { at: {} });
  }
  const { conclusive, sites } = findLeaks(aggregate([vm.stop()]));
  expect([conclusive, sites]).toMatchObject([true, [{ name: '[internal]', note: 'string-table' }]]);
});
