import { execFile } from 'node:child_process';
import { commandPath } from '../support/command';
import { dumpPath, expectedOf } from '../support/files';
import { loopbackServers, received } from './support';

const serve = loopbackServers();

/** The server is in this process, so the command must not block it. */
function push(dump, flags, variables = {}) {
  const args = [commandPath(), 'push', dumpPath(dump), ...flags];
  return new Promise((resolve) =>
    execFile(
      process.execPath,
      args,
      { env: { ...process.env, ...variables } },
      (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr }),
    ),
  );
}
const to = ({ url }) => ['--url', url, '--service', 'shop'];

test('a CPU dump arrives whole, with its labels, tenant and credentials', async () => {
  const server = await serve();
  const flags = ['--label', 'a=b=c', '--label', 'zone=eu', '--tenant', '007', '--interval', '4'];
  const result = await push('tarantool/cpu-shop', [...to(server), ...flags], {
    PYROSCOPE_AUTH_TOKEN: 'secret',
  });
  expect(result).toEqual({
    status: 0,
    stdout: '',
    stderr: `ljprof: sent 2,479 samples to ${server.url} as shop\n`,
  });
  expect(received(server, 'cpu:nanoseconds')).toBe(expectedOf('tarantool/cpu-shop').samples * 4e6);
  expect(server.profiles).toMatchObject([{ tenant: '007', labels: { a: 'b=c', zone: 'eu' } }]);
  expect(server.requests[0].headers.authorization).toBe('Bearer secret');
});

test.each(['tarantool/mem-leak', 'luajit/mem-names'])('%s arrives whole', async (dump) => {
  const server = await serve();
  await push(dump, to(server));
  const { allocatedBytes, liveBytes } = expectedOf(dump);
  expect(received(server, 'alloc_space:bytes')).toBe(allocatedBytes);
  expect(received(server, 'inuse_space:bytes')).toBe(liveBytes);
  expect(server.profiles).toMatchObject([
    { labels: { __name__: 'memory' }, periodType: 'space:bytes' },
  ]);
});

test('a dump with deep stacks arrives whole, with a warning', async () => {
  const server = await serve();
  const { stderr } = await push('luajit/cpu-deep', to(server));
  expect(stderr).toContain('warning: Pyroscope keeps 1,000 frames');
  expect(received(server, 'samples:count')).toBe(expectedOf('luajit/cpu-deep').samples);
});

test('filters apply, and an empty result says so', async () => {
  const server = await serve();
  await push('tarantool/cpu-shop', [...to(server), '--state', 'gc']);
  expect(received(server, 'samples:count')).toBe(expectedOf('tarantool/cpu-shop').vmstate.GC);
  const { status, stderr } = await push('luajit/cpu-empty', to(server));
  expect([status, stderr, server.requests.length]).toEqual([
    0,
    expect.stringContaining('nothing was sent'),
    1,
  ]);
});

test("a refusal exits with 1 and the server's reason", async () => {
  const server = await serve();
  const { status, stderr } = await push('luajit/cpu-names', [
    ...to(server),
    '--interval=4',
    '--label',
    `a=${'x'.repeat(3000)}`,
  ]);
  expect([status, stderr]).toEqual([
    1,
    `ljprof: error: cannot push to ${server.url}: 400 Bad Request: label value too long\n`,
  ]);
});

test('there is no default URL', async () => {
  const { status, stderr } = await push('luajit/cpu-names', ['--service', 'shop']);
  expect([status, stderr]).toEqual([2, expect.stringContaining('url')]);
});

test.each([
  [['--label', 'zone'], '--label takes NAME=VALUE'],
  [['--label', 'a=1', '--label', 'a=2'], 'the label a is given twice'],
  [['--label', '__proto__=1'], 'is reserved'],
  [['--time', 'yesterday'], '--time takes'],
  [['--timeout', '0'], '--timeout takes'],
])('%j is a wrong call, found before the dump is read', async (flags, message) => {
  const { status, stderr } = await push('no-such-dump', [...to(await serve()), ...flags]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});
