// Seeded damage to real dumps, against the undamaged ones.
import { createRequire } from 'node:module';
import { dumpBytes, ROOT } from './support/files';
import { seededRandom } from './support/random';

const { findLeaks, readProfile, topFunctions } = createRequire(__filename)(ROOT);
const SECTOR = 512;
const BLOCK = 4096;
const ROUNDS = 21;

function eventsIn({ dumps: [info] }) {
  return info.samples ?? info.allocations + info.reallocations + info.frees;
}
const selfOf = (profile) =>
  new Map(topFunctions(profile).map(({ frame, self }) => [frame.name, self]));
const streamStartOf = (bytes) => bytes.toString('latin1').search(/\x80lj[pm][\x01-\x03]\0\0\0/) + 8; // eslint-disable-line no-control-regex

/** The profiles of copies of a dump, each with some bytes of its events changed by `spoil`. */
async function* spoiled(bytes, spoil) {
  const [random, start] = [seededRandom(1), streamStartOf(bytes) + BLOCK];
  for (let round = 0; round < ROUNDS; round++) {
    const copy = Buffer.from(bytes);
    spoil(copy, () => start + random(bytes.length - start - 2 * BLOCK), random);
    yield readProfile(copy);
  }
}

function zeroBlock(bytes, place) {
  const at = place() & -BLOCK;
  bytes.fill(0, at, at + BLOCK);
}

test.each(['tarantool/cpu-shop', 'tarantool/cpu-null-frames', 'tarantool/mem-shop'])(
  'a zeroed block costs %s under 5%% of its events, and invents none',
  async (name) => {
    const whole = await readProfile(dumpBytes(name));
    const truth = selfOf(whole);
    const kept = [];
    for await (const profile of spoiled(dumpBytes(name), zeroBlock)) {
      kept.push(eventsIn(profile) / eventsIn(whole));
      expect(profile.warnings[0].message).toMatch(/bytes \d+ to \d+ were skipped/);
      const invented = [...selfOf(profile)].filter(
        ([name, self]) => !/\[unknown\]|\[trace\] #/.test(name) && self > (truth.get(name) ?? 0),
      );
      expect(invented).toEqual([]);
    }
    expect(kept.sort()[ROUNDS >> 1]).toBeGreaterThan(0.95);
  },
);

test.each(['tarantool/cpu-shop', 'tarantool/cpu-leaf', 'luajit/cpu-jit', 'luajit/cpu-leaf'])(
  'a zeroed sector of %s is noticed, and adds no sample in any state',
  async (name) => {
    const bytes = dumpBytes(name);
    const [whole] = (await readProfile(bytes)).dumps;
    const start = streamStartOf(bytes);
    // They go from the first event to the end mark, and only some begin where a disk's sectors do.
    const step = Math.ceil((bytes.length - start) / ROUNDS);
    const places = Array.from({ length: ROUNDS }, (_, round) => start + round * step);
    const aligned = places
      .map((at) => (at + SECTOR - 1) & -SECTOR)
      .filter((at) => at < bytes.length);
    for (const at of new Set([...places, ...aligned, bytes.length - 200])) {
      const copy = Buffer.from(bytes).fill(0, at, Math.min(at + SECTOR, bytes.length));
      const { dumps, warnings } = await readProfile(copy);
      const gains = Object.entries(dumps[0].vmstate).filter(
        ([state, count]) => count > (whole.vmstate[state] ?? 0),
      );
      expect([at, gains, warnings[0]?.code]).toEqual([at, [], 'damaged']);
    }
  },
);

test('a zeroed sector that leaves well-formed samples is an error under strict', async () => {
  const bytes = Buffer.from(dumpBytes('tarantool/cpu-shop')).fill(0, 2_176_000, 2_176_000 + SECTOR);
  expect((await readProfile(bytes)).dumps[0].samples).toBeLessThan(2479);
  await expect(readProfile(bytes, { strict: true })).rejects.toMatchObject({ code: 'damaged' });
});

test('lost frees do not turn into leaks', async () => {
  for await (const profile of spoiled(dumpBytes('tarantool/mem-no-leak'), zeroBlock))
    expect(findLeaks(profile).suspects).toEqual([]);
});

test('a trace whose name was lost is no suspect', async () => {
  for await (const profile of spoiled(dumpBytes('tarantool/mem-leaks-mixed'), zeroBlock))
    expect(findLeaks(profile).suspects.filter(({ name }) => name.includes('#'))).toEqual([]);
});

test('a real leak is still found past a gap', async () => {
  let found = 0;
  for await (const profile of spoiled(dumpBytes('tarantool/mem-leak'), zeroBlock))
    found += Number(
      findLeaks(profile).suspects.some(({ name }) => name.includes('shop/cache.lua')),
    );
  expect(found).toBeGreaterThan(ROUNDS / 2);
});

test('three random bytes make no impossible size', async () => {
  const bytes = dumpBytes('tarantool/mem-shop');
  const { allocatedBytes } = (await readProfile(bytes)).dumps[0];
  const scatter = (copy, place, random) => [1, 2, 3].forEach(() => (copy[place()] = random(256)));
  for await (const profile of spoiled(bytes, scatter))
    expect(profile.dumps[0].allocatedBytes).toBeLessThan(1.1 * allocatedBytes);
});
