import { reportOf, summarizeStacks, textStyle } from '@ljprof/formats';
import {
  diffProfiles,
  filterProfile,
  findBursts,
  longestStalls,
  ProfileMerger,
  stillFibersOf,
  totalOf,
  waitersOf,
  weighSamples,
} from '@ljprof/profile';
import { CLOCK_SAMPLES } from '../../../../../fuzz/small-samples';
import { SamplesReader } from './samples-reader';

const START = 1_790_000_000_000;

function read(text) {
  const reader = new SamplesReader({ name: 'test' });
  reader.push(Buffer.from(text));
  const { profile, withFindings, about } = reader.end();
  const { interval, startTime, duration } = about;
  const { inputs, ...rest } = withFindings(profile);
  return { ...rest, inputs: [{ ...inputs[0], interval }], interval, startTime, duration };
}

/** Frame 1 is `app.lua:1`, frame 2 is `app.lua:5`, and the frames after them are markers and native code. */
const recording = (lines, { interval = 10, end = 10_000 } = {}) =>
  read(`ljprof samples 2\nengine sampler\nstart ${START}\ninterval ${interval}\nserver Tarantool 3.3.0
chunk 1 @app.lua\nfunction 1 1 1 2\nfunction 2 1 5 6\nmarker 3 [waiting for a core]\nsymbol 100 app step\nnative 4 100
symbol 200 app compare\nnative 5 200\nsymbol 300 app fetch\nnative 6 300\nfiber 1 main\n${lines.join('\n')}\nend ${end}\n`);
const sample = (time, frames, { ticks = 1, turn = time } = {}) =>
  `sample ${time} ${ticks} ${10_000 * ticks} 0 ${turn.toFixed(1)} I 1 ${frames}`;
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const namesOf = ({ stack }) => stack.map(({ name }) => name);
const textOf = (profile, metric) =>
  [...reportOf(profile, { metric }).text(textStyle(false))].join('');

describe('a recording with waits and stalls', () => {
  const profile = read(CLOCK_SAMPLES);

  test('begins at its first cut', () => {
    expect([profile.startTime, profile.duration, profile.warnings]).toEqual([
      START + 20_000,
      1000,
      [],
    ]);
  });

  test('has each stall with its ends, its owner and its commonest stack', () => {
    const stalls = longestStalls(profile);
    expect(
      stalls.map((each) => [each.from, each.to, each.hasEnded, namesOf(each).join(';')]),
    ).toEqual([
      [90, 205, true, '[call] handle;app.lua:2;[blocked]'],
      [830, 900, false, 'app.lua:2'],
      [400, 465, true, '[blocked]'],
    ]);
    expect(stalls[0]).toMatchObject({
      request: '[call] handle',
      fiber: 'main',
      start: START + 20_090,
    });
    const selected = filterProfile(profile, { range: stalls[0].range });
    expect([totalOf(selected, 'stall'), longestStalls(selected).length]).toEqual([115, 1]);
  });

  test('divides clock time, and gives none to fibers that stood still', () => {
    const { requests, fibers } = waitersOf(profile);
    expect(requests).toMatchObject([
      {
        milliseconds: 2210,
        running: 20,
        waits: [
          { call: 'channel:put', milliseconds: 2100 },
          { call: '[blocked]', milliseconds: 90 },
        ],
      },
    ]);
    expect(fibers).toMatchObject([{ milliseconds: 810, running: 10, fibers: ['worker'] }]);
    expect(stillFibersOf(profile)).toMatchObject([{ count: 200, names: [{ name: 'worker' }] }]);
    expect(summarizeStacks(profile).running).toMatchObject({
      fiber: 'worker',
      stalledMilliseconds: 70,
    });
  });

  test('spreads a wait that is told of afterwards over its own time', () => {
    const waited = (range) =>
      waitersOf(filterProfile(profile, { range })).fibers[0].waits[0].milliseconds;
    expect(Math.abs(waited('..150ms') - 300)).toBeLessThan(10);
  });

  test('keeps the time of each metric in a sum', () => {
    const merger = new ProfileMerger(profile);
    merger.add(profile);
    const [one, two] = [profile, merger.finish()].map((each) =>
      filterProfile(each, { range: '..250ms' }),
    );
    for (const metric of ['wall', 'samples', 'stall'])
      expect(totalOf(two, metric)).toBe(2 * totalOf(one, metric));
    expect(stillFibersOf(two)[0].count).toBe(400);
  });

  test.each([
    'stall 5.0 4.0',
    'waits 20400 9:1.0:1',
    'waits x 1:1.0:1',
    'stack 9 1 77',
    'off 1.0 2.0 9',
  ])('takes "%s" for damage', (line) =>
    expect(read(CLOCK_SAMPLES.replace('stopped', `${line}\nstopped`)).warnings).toMatchObject([
      { code: 'damaged' },
    ]),
  );
});

describe('a stall', () => {
  const stallOf = (frames, ticks = () => 1) =>
    longestStalls(
      recording([
        ...times(30, (at) => sample(1010 + 10 * at, frames(at), { turn: 1000, ticks: ticks(at) })),
        'stall 1000.0 1305.0',
      ]),
    )[0];

  test('goes below its line of Lua only as far as most of its time does', () => {
    const stall = stallOf((at) => (at < 5 ? '2' : ['5 4 1', '6 4 1', '4 1'][at % 3]));
    expect([namesOf(stall), stall.share]).toEqual([['app.lua:2', 'step'], expect.closeTo(25 / 30)]);
  });

  test('is put down to the machine only if the thread hardly ran', () => {
    const running = (every) =>
      namesOf(
        stallOf(
          (at) => (at % every ? '3 1' : '1'),
          (at) => Number(at % every === 0),
        ),
      );
    expect([running(3), running(30)]).toEqual([
      ['app.lua:2'],
      ['app.lua:2', '[waiting for a core]'],
    ]);
  });

  test('is not given the CPU of the turns before it', () => {
    const [stall] = longestStalls(
      recording([sample(1100, '1', { turn: 1000, ticks: 9 }), 'stall 1000.0 1100.0']),
    );
    expect(stall.cpuShare).toBeCloseTo(0.1);
  });

  test('that began before the recording has its whole length', () => {
    const [stall] = longestStalls(recording([sample(10, '1', { turn: -5000 })]));
    expect([stall.end - stall.start, stall.from, stall.hasEnded]).toEqual([5010, 0, false]);
  });

  test('that ends just after a window has the stack that the window before saw', () => {
    const held = times(20, (at) => sample(810 + 10 * at, '2', { turn: 800 }));
    const merger = new ProfileMerger(recording(held, { end: 1000 }));
    merger.add(recording([`cut 1000 ${START + 1000}`, 'stall 800.0 1003.0'], { end: 2000 }));
    const stalls = longestStalls(merger.finish());
    expect(stalls.map((each) => [each.end - each.start, each.hasEnded, namesOf(each)])).toEqual([
      [203, true, ['app.lua:6']],
    ]);
  });
});

test('a mostly idle server is said to be so first, and a busy one is not', () => {
  const secondLine = (count) =>
    textOf(recording(times(count, (at) => sample(10 * at + 10, '1')))).split('\n')[1];
  expect(secondLine(50)).toMatch(/^The server was mostly idle: .* 95\.0% /);
  expect(secondLine(500)).not.toContain('idle');
});

describe('one observation is one piece of evidence', () => {
  const steady = (from, count, step = 10) => times(count, (at) => sample(from + step * at, '1'));
  const around = (middle) => recording([...steady(10, 500), ...middle, ...steady(5500, 440)]);
  const [calm, late, real] = [
    [],
    [sample(5450, '2', { ticks: 45 })],
    times(45, (at) => sample(5010 + 10 * at, '2')),
  ].map(around);
  const isChange = (after) =>
    !diffProfiles(calm, after).changes.find(({ name }) => name === 'app.lua:5').noise;

  test('for a burst', () => {
    expect(totalOf(late)).toBe(totalOf(real));
    expect([findBursts(late), findBursts(real)]).toMatchObject([
      [],
      [{ name: 'app.lua:5', samples: 45 }],
    ]);
  });

  test('for a diff', () => expect([isChange(late), isChange(real)]).toEqual([false, true]));

  test('in a sum of unlike intervals', () => {
    const coarse = recording(
      [...steady(250, 19, 250), sample(5000, '2'), ...steady(5250, 19, 250)],
      { interval: 250 },
    );
    const merger = new ProfileMerger(calm);
    merger.add(weighSamples(coarse, 10));
    expect(findBursts(merger.finish())).toEqual([]);
  });
});

test('a look at running code that counts for no tick is not a wait', () => {
  const profile = recording([
    'waiting sampled',
    sample(10, '4 1', { ticks: 2 }),
    sample(20, '4 1', { ticks: 0 }),
    sample(30, '3 1', { ticks: 0 }),
  ]);
  expect(waitersOf(profile).fibers).toMatchObject([
    { running: 20, waits: [{ call: '[waiting for a core]', milliseconds: 10 }] },
  ]);
});

test('from inside, each wait may hold all the time that the thread worked, and none counts twice', () => {
  const profile =
    read(`ljprof samples 2\nengine jit.profile\nstart ${START}\ninterval 10\nwaiting sampled
chunk 1 @app.lua\nfunction 1 1 1 2\nfunction 2 1 1 3\nbuiltin 3 fiber.sleep\nbuiltin 4 cond:wait
stack 1 0 3 1\nstack 2 0 4 2\nsample 300 30 300000 0 0.0 I 0 1\nwaits 800 1:800.0:1\nwaits 1000 2:200.0:1\nend 1000\n`);
  expect(totalOf(profile, 'wall')).toBe(1000);
  expect(textOf(profile, 'wall')).toMatch(
    /50\.0% to 80\.0% +fiber\.sleep.*\n +0\.0% to 20\.0% +cond:wait/,
  );
});

test('from inside, a thread is as busy as its own clock says, though the timer is slower than the interval', () => {
  const lines = times(250, (at) => `sample ${4 * at + 4} 1 4000 0 0.0 I 0 1`);
  const profile = read(`ljprof samples 2\nengine jit.profile\nstart ${START}\ninterval 1
chunk 1 @app.lua\nfunction 1 1 1 2\n${lines.join('\n')}\nend 1000\n`);
  expect(profile.inputs[0].idleShare).toBeCloseTo(0);
});

describe('a report of looks that count for several intervals', () => {
  const reportOfLooks = (count, ticks) =>
    textOf(
      recording(
        times(count, (at) => sample(10 * ticks * (at + 1), `${1 + (at % 2)}`, { ticks })),
        { end: 10 * ticks * count },
      ),
    ).replaceAll('\n', ' ');

  test('says how far chance can move a share', () => {
    expect(reportOfLooks(100, 8)).toMatch(
      /800 samples.* are worth 100 looks, so chance can move a share by 10 points/,
    );
  });

  test.each([
    [100, 2],
    [2500, 8],
  ])('needs no such word for %i looks of %i intervals', (count, ticks) => {
    expect(reportOfLooks(count, ticks)).not.toMatch(/chance/);
  });
});
