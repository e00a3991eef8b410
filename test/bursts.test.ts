import { filterProfile, findBursts, readProfile } from '../packages/node/src/library';
import { output } from './support/command';
import { dumpBytes, dumpPath } from './support/files';
import { seededRandom } from './support/random';

const BURST = 'tarantool/cpu-burst';

test('the planted burst comes first, with both ends within 2 points', () => {
  const [first] = JSON.parse(output(['report', dumpPath(BURST), '--json'])).bursts;
  expect(first.name).toBe('desk/faults.lua:70');
  expect(Math.abs(first.from - 0.539)).toBeLessThan(0.02);
  expect(Math.abs(first.to - 0.689)).toBeLessThan(0.02);
});

test('an even load has none', async () => {
  expect(findBursts(await readProfile(dumpPath('tarantool/cpu-steady')))).toEqual([]);
});

test.each([BURST, 'tarantool/cpu-shop'])(
  '%s, shuffled, has one less than once in a hundred times',
  async (name) => {
    const profile = await readProfile(dumpPath(name));
    const { row } = profile.order;
    const random = seededRandom(1);
    let alarms = 0;
    for (let round = 0; round < 101; round++) {
      for (let at = row.length - 1; at > 0; at--) {
        const other = random(at + 1);
        [row[at], row[other]] = [row[other], row[at]];
      }
      alarms += Number(findBursts(profile).length > 0);
    }
    expect(alarms).toBeLessThanOrEqual(1);
  },
);

test("a burst's range holds it, from a pipe too, and a diff against the calm names it", async () => {
  const profile = await readProfile(dumpPath(BURST));
  const [{ range, name, samples }] = findBursts(profile);
  const piped = JSON.parse(
    output(['report', '-', '--range', range, '--json'], { input: dumpBytes(BURST) }),
  );
  expect(piped.lua.bySelf[0]).toMatchObject({ name, total: samples });
  expect(piped.samples).toBe(
    filterProfile(profile, { range }).values.samples.reduce((a, b) => a + b),
  );
  const { changes } = JSON.parse(
    output([
      'diff',
      dumpPath(BURST),
      '--before-range',
      '..50%',
      '--after-range',
      range,
      '--hide',
      'trace',
      '--json',
    ]),
  );
  expect(changes[0]).toMatchObject({ name, noise: false });
});
