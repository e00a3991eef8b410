// Version 2 of the recording format: its lines, and the stored recordings of each kind.
import { totalOf } from '@ljprof/profile';
import { SAMPLES_2 } from '../fuzz/small-samples';
import { readProfile } from '../packages/node/src/library';
import { stacksOf } from './record/support';
import { testData } from './support/files';

const read = (text) => readProfile(Buffer.from(text));

test('every kind of line has its meaning', async () => {
  const profile = await read(SAMPLES_2);
  expect((await stacksOf(profile)).text.trim().split('\n').sort()).toEqual([
    '[call] handle;app.lua:0;app.lua:1 1',
    expect.stringMatching(
      /^\[call\] handle;app\.lua:0;app\.lua:1;string\.rep;\[gc\];\[.+\];gc_step 2$/,
    ),
    '[sql];tx_process_sql 1',
  ]);
  expect(profile.frames).toContainEqual(
    expect.objectContaining({ name: 'gc_step', module: 'my lib.so' }),
  );
  expect(profile.inputs[0]).toMatchObject({
    engine: 'sampler',
    complete: true,
    threads: [{ name: 'wal', cpu: 2 }],
    pauses: { count: 3, median: 0.04, percentile99: 0.09 },
  });
  expect(profile.warnings.map(({ message }) => message)).toContainEqual(
    expect.stringMatching(/2 errors.*first\\x0A/),
  );
});

test('an address that no symbol covers costs its samples, and no others', async () => {
  const profile = await read(SAMPLES_2.replace('native 7 400010', 'native 7 10'));
  expect([totalOf(profile), profile.inputs[0].complete]).toEqual([2, false]);
});

test('a recording with errors and no samples does not call the process idle', async () => {
  const { warnings } = await read(SAMPLES_2.replace(/^sample .*\n/gm, ''));
  expect(warnings.find(({ code }) => code === 'empty').message).toMatch(/the agent failed$/);
});

test.each([
  ['v2-cpu.ljprof', 'sampler', 225, /^\[call\] copy/, 114],
  ['v2-in-process.ljprof', 'jit.profile', 54, /search \(indirect\.lua:28\);string\.gsub$/, 3],
  ['v2-agent.samples', 'sampler', 48, /;spin \(app\.lua:1\)$/, 47],
  ['v2-memory.ljprof', 'memprof', 141824, /^/, 141824],
])('the stored %s has its figures', async (file, engine, total, stack, count) => {
  const profile = await readProfile(testData('recordings', file));
  expect(profile.inputs[0]).toMatchObject({ engine, complete: true });
  expect([totalOf(profile), (await stacksOf(profile)).count(stack)]).toEqual([total, count]);
});
