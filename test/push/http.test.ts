import { createServer } from 'node:http';
import { pushProfile } from '@ljprof/remote';
import { textProfile } from '../support/text-profile';
import { loopbackServers, received } from './support';

const serve = loopbackServers();
const profile = textProfile('main;app.lua:3 5', 'main;[gc] 2 GC');
const push = ({ url }, options = {}) =>
  pushProfile(profile, { url, service: 'shop', interval: 10, ...options });
const failureOf = (server, options = {}) =>
  push(server, options).then(
    () => Promise.reject(new Error('the push succeeded')),
    (error) => error,
  );
const answer =
  (status, headers = {}, body = '') =>
  (_, response) =>
    response.writeHead(status, headers).end(body);
const first = (count, intercept) => (request, response, index) =>
  index < count && intercept(request, response);
const credentials = { username: '1234', password: 'glc_s3"cr+t' };
const basic = `Basic ${btoa('1234:glc_s3"cr+t')}`;

describe('the request', () => {
  test("has Pyroscope's names for a CPU profile, the labels and the tenant", async () => {
    const server = await serve();
    await push(server, {
      labels: { instance: 'склад-1', odd: 'a\ud800' },
      tenant: 'team-a',
      interval: 4,
    });
    expect(server.profiles).toMatchObject([
      {
        tenant: 'team-a',
        labels: { __name__: 'process_cpu', service_name: 'shop', instance: 'склад-1' },
        types: ['samples:count', 'cpu:nanoseconds'],
        periodType: 'cpu:nanoseconds',
        samples: [
          { stack: ['main', 'app.lua:3'], values: [5, 20e6], labels: { vm_state: 'LFUNC' } },
          { stack: ['main', '[gc]'], values: [2, 8e6], labels: { vm_state: 'GC' } },
        ],
      },
    ]);
    expect(server.requests[0].headers.authorization).toBeUndefined();
  });

  test.each([
    ['/', ''],
    ['/pyroscope/', '/pyroscope'],
    ['/push.v1.PusherService/Push', ''],
  ])('goes below the path %s', async (path, prefix) => {
    const server = await serve();
    await push({ url: server.url + path });
    expect(server.requests[0].url).toBe(`${prefix}/push.v1.PusherService/Push`);
  });

  test.each([
    [{ labels: { 'a b': 'c' } }, 'the label name "a b" must be'],
    [{ labels: { __name__: 'x' } }, 'is reserved'],
    [{ labels: { service_name: 'x' } }, 'is reserved'],
    [{ labels: { a: '' } }, 'needs a value'],
    [{ service: '' }, 'the service needs a name'],
    [{ tenant: 'a\nb' }, 'the tenant "a\\x0Ab" must be'],
    [{ timeout: NaN }, 'the timeout must be'],
    [{ interval: 0 }, 'the interval must be'],
    [{ metric: 'peak_space' }, 'has no metric peak_space'],
    [{ url: undefined }, "the URL must be Pyroscope's address"],
    [{ url: 'pyroscope' }, "the URL must be Pyroscope's address"],
  ])('is not sent with %j', async (options, message) => {
    const server = await serve();
    const error = await failureOf(server, options);
    expect(error).toMatchObject({ code: 'bad-option', message: expect.stringContaining(message) });
    expect(server.requests).toEqual([]);
  });
});

describe('credentials', () => {
  test.each([
    [{ PYROSCOPE_AUTH_TOKEN: 'abc\n' }, 'Bearer abc'],
    [{ PYROSCOPE_BASIC_AUTH_USER: 'u', PYROSCOPE_BASIC_AUTH_PASSWORD: 'p' }, 'Basic dTpw'],
  ])('come from the environment: %j', async (variables, header) => {
    const server = await serve();
    Object.assign(process.env, variables);
    await push(server);
    expect(server.requests[0].headers.authorization).toBe(header);
  });

  test.each([
    { PYROSCOPE_AUTH_TOKEN: 'sec\nret' },
    { PYROSCOPE_BASIC_AUTH_PASSWORD: 'secret' },
    { PYROSCOPE_AUTH_TOKEN: 'secret', PYROSCOPE_BASIC_AUTH_USER: 'u' },
  ])('that make no sense are refused, unprinted: %j', async (variables) => {
    Object.assign(process.env, variables);
    const { code, message } = await failureOf(await serve());
    expect([code, message.includes('sec')]).toEqual(['bad-option', false]);
  });

  test('in the URL are refused, unprinted', async () => {
    const { url } = await serve();
    const { code, message } = await failureOf({ url: url.replace('//', '//u:secret@') });
    expect([code, message.includes('secret')]).toEqual(['bad-option', false]);
  });

  test('are not printed when the server repeats them', async () => {
    const { password } = credentials;
    const echo = `${basic} ${password} ${JSON.stringify(password)} ${encodeURIComponent(password)}`;
    const { message } = await failureOf(await serve(answer(401, {}, echo)), { credentials });
    expect(message).toMatch(/401 Unauthorized: Basic \*\*\* \*\*\* "\*\*\*" \*\*\*$/);
  });

  test('follow a redirect on the same host', async () => {
    const server = await serve(
      first(1, answer(308, { Location: '/new/push.v1.PusherService/Push' })),
    );
    await push(server, { credentials });
    expect(server.requests.map(({ headers }) => headers.authorization)).toEqual([basic, basic]);
    expect(server.profiles).toHaveLength(1);
  });

  test('follow no redirect to another host, nor one back from there', async () => {
    const sendTo = (other) => (request, response) =>
      response.writeHead(307, { Location: other().url + request.url }).end();
    const away = await serve(sendTo(() => home));
    const home = await serve((request, response, index) =>
      (index === 0 ? sendTo(() => away) : answer(401))(request, response),
    );
    const { message } = await failureOf(home, { credentials });
    const sent = [...home.requests, ...away.requests].map(({ headers }) => headers.authorization);
    expect(sent).toEqual([basic, undefined, undefined]);
    expect(message).toContain('credentials do not follow a redirect');
  });
});

describe('a refusal', () => {
  test.each([429, 500, 503])('with %i is tried again with the same body', async (status) => {
    const server = await serve(first(2, answer(status, { 'Retry-After': '0' })));
    const { warnings } = await push(server);
    expect(new Set(server.requests.map(({ body }) => body)).size).toBe(1);
    expect(warnings.map(({ code }) => code)).toEqual(['retry', 'retry']);
    expect(received(server, 'samples:count')).toBe(7);
  });

  test('is tried again after a backoff, or no sooner than Retry-After', async () => {
    const server = await serve((request, response, index) =>
      [answer(502), answer(429, { 'Retry-After': '1' })][index]?.(request, response),
    );
    await push(server);
    const [start, afterBackoff, afterWait] = server.requests.map(({ receivedAt }) => receivedAt);
    expect(afterBackoff - start).toBeGreaterThan(200);
    expect(afterWait - afterBackoff).toBeGreaterThan(990);
  });

  const inAnHour = new Date(Date.now() + 3_600_000).toUTCString();
  const page = { 'Content-Type': 'text/html' };
  test.each([
    [answer(400, {}, '{"code":"invalid_argument","message":"too big"}'), 1, /Request: too big$/],
    [answer(403, {}, '{"status":"error","error":"no scope"}'), 1, /no scope \(no credentials/],
    [answer(404, {}, 'not\n\x1b[31mfound\n'), 1, /404 Not Found: not \\x1B\[31mfound$/],
    [answer(400, {}, '😀'.repeat(100_000)), 1, /: (😀){300,400}…$/],
    [answer(413, page, '<html>'), 1, /413 Payload Too Large$/],
    [answer(200, page, '<html>'), 1, /not Pyroscope's API$/],
    [answer(302, { Location: '/login?key=1' }), 1, /redirected \(302\) to http:\S+\/login;/],
    [answer(307, { Location: '/' }), 6, /more than 5 redirects$/],
    [answer(503, { 'Retry-After': '0' }, 'no ingesters'), 5, /no ingesters \(tried 5 times\)$/],
    [answer(429, { 'Retry-After': '7200' }), 1, /asks for a wait of 7200 s/],
    [answer(429, { 'Retry-After': inAnHour }), 1, /asks for a wait of 3\d\d\d/],
    [(_, response) => response.destroy(), 1, /closed early$/],
  ])('ends the push with its reason (%#)', async (intercept, requests, reason) => {
    const server = await serve(intercept);
    const error = await failureOf(server);
    expect(error).toMatchObject({ code: 'push-failed', message: expect.stringMatching(reason) });
    expect(server.requests).toHaveLength(requests);
  });
});

test.each([
  ['never answers', () => true],
  ['never ends its answer', (_, response) => response.writeHead(200).write('{') || true],
])('a server that %s times out', async (_, intercept) => {
  const { message } = await failureOf(await serve(intercept), { timeout: 200 });
  expect(message).toContain('no answer within 0.2 s');
});

test('a server that has gone is named', async () => {
  const server = await serve();
  await server.close();
  const { message } = await failureOf(server);
  expect(message).toBe(`cannot push to ${server.url}: the connection was refused`);
});

test('a signal ends the wait for a retry', async () => {
  const stop = new AbortController();
  const server = await serve(answer(429, { 'Retry-After': '60' }));
  const options = { signal: stop.signal, onWarning: () => stop.abort('enough') };
  expect(await failureOf(server, options)).toBe('enough');
});

test.each([
  ['application/json', '{"error":"not logged in"}', 'not logged in'],
  ['text/plain', 'Please sign in', 'Please sign in'],
])('a 200 in %s that is no reply of Pyroscope is a failure', async (type, body, said) => {
  const server = await serve(answer(200, { 'Content-Type': type }, body));
  const { code, message } = await failureOf(server);
  expect(code).toBe('push-failed');
  expect(message).toContain(`is not Pyroscope's: ${said}`);
});

describe('a proxy', () => {
  const variables = ['http_proxy', 'https_proxy', 'no_proxy'].flatMap((name) => [
    name,
    name.toUpperCase(),
  ]);
  beforeEach(() => variables.forEach((name) => delete process.env[name]));
  afterEach(() => variables.forEach((name) => delete process.env[name]));

  test.each(['http://', ''])('in HTTP_PROXY carries the request (scheme "%s")', async (scheme) => {
    const proxy = await serve();
    process.env.HTTP_PROXY = proxy.url.replace('http://', scheme);
    await push({ url: 'http://pyroscope.invalid:4040' });
    expect(proxy.requests[0].url).toBe('http://pyroscope.invalid:4040/push.v1.PusherService/Push');
    expect(received(proxy, 'samples:count')).toBe(7);
  });

  test('in HTTPS_PROXY is asked for a tunnel, and its refusal is told', async () => {
    const tunnels = [];
    const proxy = createServer().on('connect', ({ url }, socket) => {
      tunnels.push(url);
      socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    });
    await new Promise((resolve) => proxy.listen(0, '127.0.0.1', resolve));
    process.env.HTTPS_PROXY = `http://me:hunter2@127.0.0.1:${proxy.address().port}`;
    const { message } = await failureOf({ url: 'https://pyroscope.invalid' });
    proxy.close();
    expect(tunnels).toEqual(['pyroscope.invalid:443']);
    expect(message).toMatch(/Proxy response \(403\)/);
    expect(message).not.toContain('hunter2');
  });

  test('is not used for this machine', async () => {
    const [proxy, server] = [await serve(), await serve()];
    process.env.HTTP_PROXY = proxy.url;
    await push(server);
    expect([proxy.requests.length, server.requests.length]).toEqual([0, 1]);
  });

  test('that is no URL is refused without its text', async () => {
    process.env.HTTPS_PROXY = 'ftp://me:hunter2@proxy.invalid';
    const { message } = await failureOf({ url: 'https://pyroscope.invalid' });
    expect(message).toBe('HTTPS_PROXY must be the http or https URL of a proxy');
  });
});
