import { diffProfiles } from '@ljprof/profile';
import { encode, MEMPROF } from '../support/encoder';
import { dumpPath, ROOT } from '../support/files';
import { seededRandom } from '../support/random';

// eslint-disable-next-line @typescript-eslint/no-require-imports
const { filterProfile, readEvents, readProfile, readProfiles } = require(ROOT);

const realChanges = (sides, options?) =>
  diffProfiles(sides[0], sides[1], options).changes.filter(({ noise }) => !noise);

/** Deals each sample to one of two profiles; the first gets `percent` of them. */
function dealSamples(profile, random, percent) {
  const { samples } = profile.values;
  const first = samples.map((count) => {
    let dealt = 0;
    for (let sample = 0; sample < count; sample++) dealt += Number(random(100) < percent);
    return dealt;
  });
  const second = samples.map((count, row) => count - first[row]);
  return [first, second].map((column) => ({ ...profile, values: { samples: column } }));
}

test.each([
  ['tarantool/cpu-shop', 50, false],
  ['tarantool/cpu-shop', 5, false],
  ['tarantool/cpu-after', 50, true],
  ['luajit/cpu-jit', 50, false],
])(
  'random parts of %s differ by noise alone (%i%%, absolute: %s)',
  async (name, percent, absolute) => {
    const profile = await readProfile(dumpPath(name));
    const random = seededRandom(1);
    let alarms = 0;
    for (let trial = 0; trial < 200; trial++) {
      alarms += Number(realChanges(dealSamples(profile, random, percent), { absolute }).length > 0);
    }
    // The promise is at most one in a hundred.
    expect(alarms).toBeLessThanOrEqual(2);
  },
);

test('a fifth of each recording still shows the planted regression', async () => {
  const names = ['tarantool/cpu-before', 'tarantool/cpu-after'];
  const profiles = await Promise.all(names.map((name) => readProfile(dumpPath(name))));
  const random = seededRandom(2);
  let found = 0;
  for (let trial = 0; trial < 50; trial++) {
    const sides = profiles.map((profile) => dealSamples(profile, random, 20)[0]);
    found += Number(realChanges(sides)[0]?.name === 'shop/pricing.lua:6');
  }
  expect(found).toBeGreaterThan(35);
});

describe('bytes', () => {
  const symbols = [{ type: 'lua', address: 0x1000, chunk: '@app.lua', line: 0 }];
  const dumpOf = (blocks) => {
    const events = blocks.map(({ line, size }, index) => ({
      type: 'alloc',
      site: { lua: 0x1000, line },
      address: 16 * (index + 1),
      size,
    }));
    return encode(MEMPROF, symbols, events).bytes;
  };

  // In both, the VM's string table is one huge block among a site's many small ones.
  test.each(['tarantool/mem-shop', 'luajit/mem-leak'])(
    'random halves of %s differ by noise alone',
    async (name) => {
      const lines = new Map();
      const blocks = [];
      for await (const { type, site, size } of readEvents(dumpPath(name))) {
        if (type !== 'alloc' && type !== 'realloc') continue;
        const key = `${site.name} ${site.line}`;
        if (!lines.has(key)) lines.set(key, lines.size + 1);
        blocks.push({ line: lines.get(key), size });
      }
      const random = seededRandom(3);
      for (let trial = 0; trial < 5; trial++) {
        const halves = [[], []];
        for (const block of blocks) halves[random(2)].push(block);
        const sides = await Promise.all(halves.map((half) => readProfile(dumpOf(half))));
        for (const metric of ['alloc_space', 'alloc_objects', 'inuse_space', 'peak_space']) {
          expect(realChanges(sides, { metric })).toEqual([]);
        }
      }
    },
  );

  test('one huge block among small ones is noise after a merge and a filter too; larger blocks are not', async () => {
    const many = (line, size) => Array(5000).fill({ line, size });
    const steady = [...many(1, 64), ...many(2, 64)];
    const read = async (blocks) =>
      filterProfile(await readProfiles([dumpOf(steady), dumpOf(blocks)]), { focus: 'app' });
    const before = await read(steady);
    expect(realChanges([before, await read([...steady, { line: 1, size: 1 << 20 }])])).toEqual([]);
    const larger = await read([...many(1, 96), ...many(2, 64)]);
    expect(realChanges([before, larger])[0].name).toBe('app.lua:1');
  });
});
