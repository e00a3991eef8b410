import { filterProfile } from '@ljprof/profile';
import { pushProfile } from '@ljprof/remote';
import { orderedProfile, stackLines, textProfile } from '../support/text-profile';
import { loopbackServers, received } from './support';

const serve = loopbackServers();
const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const linesReceived = ({ profiles }) =>
  profiles
    .flatMap(({ samples }) => samples.map(({ stack, values }) => `${stack.join(';')} ${values[0]}`))
    .sort();

async function pushed(profile) {
  const server = await serve();
  return {
    server,
    ...(await pushProfile(profile, { url: server.url, service: 'shop', interval: 10 })),
  };
}

test.each([
  [
    'many samples',
    () => numbered(33_000, (n) => `a${n % 200};b${Math.floor(n / 200)} ${n + 1}`),
    3,
  ],
  ['long names', () => numbered(2500, (n) => `main;${'я'.repeat(1000)}${n} 1`), 6],
  [
    'a few huge rows among small ones',
    () => numbered(3000, (n) => `main;${'x'.repeat(n < 2960 ? 1 : 60_000)}${n} 1`),
    3,
  ],
])('%s are split, and all arrive with no refusal', async (_, lines, leastParts) => {
  const profile = textProfile(...lines());
  const { server, parts, warnings } = await pushed(profile);
  expect(parts).toBeGreaterThanOrEqual(leastParts);
  expect(server.requests).toHaveLength(parts);
  expect(warnings).toEqual([]);
  expect(linesReceived(server).join('\n') === stackLines(profile).join('\n')).toBe(true);
});

test('a stack of 1,000 frames is whole, and a deeper one keeps both ends and its value', async () => {
  const names = numbered(30_000, (n) => `f${n}`);
  const line = (depth) => `${names.slice(0, depth).join(';')} ${depth}`;
  expect((await pushed(textProfile(line(1000)))).warnings).toEqual([]);

  const { server, warnings } = await pushed(textProfile(line(1000), line(1001), line(30_000)));
  const short = (depth) => [
    ...names.slice(0, 500),
    '[frames left out]',
    ...names.slice(depth - 499, depth),
  ];
  expect(server.profiles[0].samples.map(({ stack }) => stack)).toEqual([
    names.slice(0, 1000),
    short(1001),
    short(30_000),
  ]);
  expect(received(server, 'samples:count')).toBe(32_001);
  expect(warnings).toEqual([expect.objectContaining({ code: 'deep-stacks' })]);
});

test('pushes at one moment are not taken for replicas', async () => {
  const server = await serve();
  const options = { url: server.url, service: 'shop' };
  await Promise.all(numbered(20, () => pushProfile(textProfile('main 1'), options)));
  expect(received(server, 'samples:count')).toBe(20);
});

test('an empty profile is not sent', async () => {
  const { server, parts } = await pushed(textProfile());
  expect([parts, server.requests]).toEqual([0, []]);
});

test('a failure midway says how much arrived', async () => {
  const server = await serve((_, response, index) => index === 1 && response.writeHead(400).end());
  const profile = textProfile(...numbered(17_000, (n) => `a${n % 200};b${Math.floor(n / 200)} 1`));
  await expect(pushProfile(profile, { url: server.url, service: 'shop' })).rejects.toThrow(
    "400 Bad Request; 1 of the profile's 2 parts arrived",
  );
});

test('only labels with few values are sent, and the instances are bounded', async () => {
  const names = numbered(150, (n) => `n${n}`);
  const plain = textProfile(...numbered(150, (n) => `main;f${n} ${n + 1}`));
  const profile = {
    ...plain,
    rows: { ...plain.rows, fiber: names, request: names, instance: names },
  };
  const { server, warnings } = await pushed(profile);
  const labels = server.profiles[0].samples.map((sample) => sample.labels);
  expect(new Set(labels.flatMap(Object.keys))).toEqual(new Set(['vm_state', 'instance']));
  expect(labels.map(({ instance }) => instance)).toEqual([
    ...numbered(50, () => '[others]'),
    ...names.slice(50),
  ]);
  expect(warnings).toMatchObject([{ code: 'many-instances' }]);

  await pushProfile(profile, { url: server.url, service: 'shop', labels: { instance: 'mine' } });
  expect(server.profiles[1].samples[0].labels).toEqual({ vm_state: 'LFUNC' });
});

test('samples with no known interval are sent with no CPU time', async () => {
  const server = await serve();
  const { warnings } = await pushProfile(textProfile('main 3'), {
    url: server.url,
    service: 'shop',
  });
  expect(server.profiles).toMatchObject([
    { types: ['samples:count'], periodType: 'cpu:nanoseconds' },
  ]);
  expect(warnings).toMatchObject([{ code: 'no-interval' }]);
});

test('a recording is dated by its own clock, a range by its start, and either by `time`', async () => {
  const server = await serve();
  const startTime = Date.now() - 600_000;
  const profile = { ...orderedProfile(['a 100'], { clock: true }), startTime };
  const options = { url: server.url, service: 'shop' };
  await pushProfile(profile, options);
  await pushProfile(filterProfile(profile, { range: '0.5s..' }), options);
  await pushProfile(profile, { ...options, time: startTime + 7 });
  expect(server.profiles.map(({ time }) => time - startTime)).toEqual([0, 500, 7]);
});
