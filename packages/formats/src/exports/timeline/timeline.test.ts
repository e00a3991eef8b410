import { filterProfile, OrderRecorder } from '@ljprof/profile';
import { decodePprof } from '../../../../../test/support/pyroscope';
import { textProfile } from '../../../../../test/support/text-profile';
import { busy, timedProfile } from '../../../../../test/support/timed-profile';
import { writeChrome } from '../chrome';
import { writeFirefox } from '../firefox/firefox';
import { writePprof } from '../pprof/encoder';
import { writeSpeedscope } from '../speedscope';

const json = (write, profile, options = {}) => JSON.parse([...write(profile, options)].join(''));
const runningSums = (values, sum = 0) => values.map((value) => +(sum += value).toFixed(6));

/** Each format's samples, as `[name, time]`, and what it says of them. */
const READERS = {
  speedscope(profile) {
    const { profiles, shared } = json(writeSpeedscope, profile);
    const [{ samples, weights, startValue, name }] = profiles;
    const times = runningSums([startValue, ...weights]);
    return {
      name,
      all: samples.map((stack, at) => [shared.frames[stack.at(-1)]?.name, times[at]]),
    };
  },
  firefox(profile) {
    const { threads, shared, meta } = json(writeFirefox, profile);
    const { stackTable, frameTable, funcTable, stringArray } = shared;
    const nameOf = (stack) => stringArray[funcTable.name[frameTable.func[stackTable.frame[stack]]]];
    const all = threads.flatMap(({ samples }) =>
      runningSums(samples.timeDeltas).map((time, at) => [nameOf(samples.stack[at]), time]),
    );
    return { name: meta.product, all };
  },
  chrome(profile) {
    const { nodes, samples, timeDeltas, startTime, title } = json(writeChrome, profile);
    const times = runningSums(timeDeltas, startTime);
    const all = samples.map((id, at) => [nodes[id - 1].callFrame.functionName, times[at] / 1000]);
    return { name: title, all: all.filter(([name]) => name !== '(idle)') };
  },
};

/** A dump whose samples are these letters. */
function dumpOf(letters, limit?) {
  const names = [...new Set(letters)];
  const recorder = new OrderRecorder(limit);
  for (const letter of letters) recorder.add(names.indexOf(letter));
  const lines = names.map((name) => `${name} ${letters.split(name).length - 1}`);
  return { ...textProfile(...lines), interval: 4, order: recorder.finish((row) => row) };
}

describe.each(Object.keys(READERS))('%s', (format) => {
  function read(profile) {
    const { name, all } = READERS[format](profile);
    const samples = all.filter(([name]) => name !== undefined);
    const timesOf = (wanted) => samples.flatMap(([name, time]) => (name === wanted ? time : []));
    return { name, timesOf, text: samples.map((sample) => sample.join('@')).join(' ') };
  }

  test("a dump's samples are in their order, along CPU time", () => {
    expect(read(dumpOf('cabac'))).toMatchObject({
      text: 'c@0 a@4 b@8 a@12 c@16',
      name: expect.stringContaining('(along CPU time)'),
    });
  });

  test('what a filter keeps stays at its time', () => {
    const dump = dumpOf('cabbbacc');
    expect(read(filterProfile(dump, { focus: 'a' })).text).toBe('a@4 a@20');
    expect(read(filterProfile(dump, { range: '55%..90%' }))).toMatchObject({
      text: 'a@20 c@24 c@28',
      name: expect.stringContaining('--range 55%..90%'),
    });
  });

  test('a recording is on its clock, with its idle stretches', () => {
    expect(
      read(timedProfile([...busy('b', 100, 108), ...busy('a', 950.5, 954.5)], 1000)),
    ).toMatchObject({
      text: 'b@100 b@104 a@950.5',
      name: expect.stringContaining('(along clock time)'),
    });
  });

  test('servers that ran side by side do not push each other off the clock', () => {
    const samples = [
      ...busy('a', 0, 4000, 'one'),
      ...busy('b', 0, 4000, 'two'),
      ['c', 4000, 'one'],
    ];
    const { timesOf } = read(timedProfile(samples, 5000));
    expect([timesOf('a').length, timesOf('b').length]).toEqual([1000, 1000]);
    expect(timesOf('c')[0]).toBeGreaterThanOrEqual(4000);
    expect(timesOf('c')[0]).toBeLessThanOrEqual(4044);
  });

  test('a coarse order keeps each sample in its slice, and says so', () => {
    const { name, timesOf } = read(dumpOf(`${'ab'.repeat(32)}c${'ab'.repeat(32)}`, 32));
    const slice = Number(/to within (\d+) samples/.exec(name)[1]);
    expect(timesOf('c')[0]).toBeGreaterThanOrEqual(64 * 4);
    expect(timesOf('c')[0]).toBeLessThan((64 + slice) * 4);
  });

  test('a profile with no order says that it is sorted', () => {
    expect(read(textProfile('b 1', 'a 1'))).toMatchObject({
      text: 'a@0 b@10',
      name: expect.stringContaining('no time axis: sorted by stack'),
    });
  });
});

test('Chrome, which shows no title, gets a frame that says when the order is not real', () => {
  const roots = (profile) => {
    const { nodes } = json(writeChrome, profile);
    return nodes[0].children.map((id) => nodes[id - 1].callFrame.functionName);
  };
  expect(roots(textProfile('a 1', 'b 1'))).toEqual(['[no time axis: sorted by stack]']);
  expect(roots(dumpOf('ab'))).toEqual(['a', 'b']);
});

test("a clock's jitter opens no gaps, and changes no weight", () => {
  const samples = [0, 4.9, 7.7, 12.4, 15.2].map((time) => ['a', time]);
  expect(json(writeSpeedscope, timedProfile(samples, 20)).profiles[0].weights).toEqual([
    4, 4, 4, 4, 4,
  ]);
});

test('each server has a track of its own', () => {
  const fleet = timedProfile([...busy('a', 0, 400, 'one'), ...busy('b', 0, 400, 'two')], 400);
  expect(json(writeFirefox, fleet).threads.map(({ name }) => name)).toEqual(['one', 'two']);
  expect(json(writeSpeedscope, fleet).profiles.map(({ name }) => name)).toEqual([
    expect.stringMatching(/with samples shortened to 2\.\d+ ms to fit/),
    'one (along clock time)',
    'two (along clock time)',
  ]);
});

test('pprof has the time of a recording or its range, and none for a dump', () => {
  const timeOf = (profile) => {
    const { time, message } = decodePprof(Buffer.concat([...writePprof(profile, {})]));
    return [time, Number(message.durationNanos) / 1e6];
  };
  const recording = timedProfile(busy('a', 0, 1000), 2000);
  const { startTime } = recording;
  expect(timeOf(recording)).toEqual([startTime, 2000]);
  expect(timeOf(filterProfile(recording, { range: '0.5s..0.75s' }))).toEqual([
    startTime + 500,
    250,
  ]);
  expect(timeOf(dumpOf('ab'))).toEqual([0, 0]);
});
