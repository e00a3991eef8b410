import { pushProfile } from '@ljprof/remote';
import { stackLines, textProfile } from '../support/text-profile';
import { loopbackServers, received } from './support';

const serve = loopbackServers();
const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const linesReceived = ({ profiles }) =>
  profiles
    .flatMap(({ samples }) => samples.map(({ stack, values }) => `${stack.join(';')} ${values[0]}`))
    .sort();

async function pushed(profile) {
  const server = await serve();
  return { server, ...(await pushProfile(profile, { url: server.url, service: 'shop' })) };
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
