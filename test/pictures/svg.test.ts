import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { output, run } from '../support/command';
import { dumpPath, scratchFolder, testData } from '../support/files';
import { describeWith, findTool } from '../support/tools';

const JENKINS_POLICY = "sandbox; default-src 'none'; img-src 'self'; style-src 'self'";
const SHOP = dumpPath('tarantool/cpu-shop');
const SOURCE = ['--source-root', testData('workloads/tarantool')];
const path = join(scratchFolder(), 'picture.svg');

function draw(...args) {
  output([...args, '-o', path]);
  return readFileSync(path, 'utf8');
}

describeWith(['chromium'], 'the SVG in a browser', () => {
  let browser;
  const server = createServer(({ url }, response) => {
    const policy = url === '/jenkins' ? { 'content-security-policy': JENKINS_POLICY } : {};
    response.writeHead(200, { 'content-type': 'image/svg+xml', ...policy }).end(readFileSync(path));
  });
  beforeAll(async () => {
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    browser = await chromium.launch({
      executablePath: findTool('chromium'),
      args: ['--disable-gpu'],
    });
  });
  afterAll(() => browser?.close().then(() => server.close()));

  async function look(route, see, colorScheme = 'light') {
    const page = await browser.newPage({ colorScheme });
    await page.goto(`http://127.0.0.1:${server.address().port}/${route}`);
    return page.evaluate(see).finally(() => page.close());
  }
  const looksOfAll = () =>
    Array.from(document.querySelectorAll('rect, text'), (shape) => {
      const { fill, font, textAnchor } = getComputedStyle(shape);
      return `${fill} ${font} ${textAnchor}`;
    });

  test.each([
    ['a CPU graph', ['flamegraph', SHOP]],
    ['a comparison', ['diff', dumpPath('tarantool/cpu-before'), dumpPath('tarantool/cpu-after')]],
  ])("%s looks the same under Jenkins's policy, which bars its style sheet", async (_, args) => {
    draw(...args);
    const free = await look('free', looksOfAll);
    expect(new Set(free).size).toBeGreaterThan(8);
    expect(await look('jenkins', looksOfAll, 'dark')).toEqual(free);
    expect(await look('free', looksOfAll, 'dark')).not.toContain(free[0]);
  });

  test.each([
    ['tarantool/cpu-killed', []],
    ['tarantool/mem-leaks-mixed', ['--metric=survived_space']],
  ])('at the least width, no text of %s runs out or over another', async (dump, flags) => {
    draw('flamegraph', dumpPath(dump), '--width=300', ...SOURCE, ...flags);
    const texts = await look('jenkins', () =>
      Array.from(document.querySelectorAll('text'), (text) => ({
        ...text.getBoundingClientRect().toJSON(),
        text: text.textContent,
      })),
    );
    const overlap = (a, b) =>
      a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    expect(texts.length).toBeGreaterThan(20);
    expect(texts.filter(({ left, right }) => left < 0 || right > 300)).toEqual([]);
    expect(texts.filter((a) => texts.some((b) => overlap(a, b)))).toEqual([]);
  });
});

test.each(['alloc_space', 'survived_space'])(
  'the %s of a dump that is too short for leaks says so',
  (metric) => {
    const svg = draw('flamegraph', dumpPath('tarantool/mem-killed'), '--metric', metric);
    expect(svg).toContain('too short to tell a leak from garbage');
  },
);

test.each([
  [[SHOP, '--width=800', '-o', 'a.html'], '--width is for an .svg'],
  [['absent.bin', '--width=80', '-o', path], 'from 300 to 30000'],
  [[SHOP, '--time', '-o', path], 'give them with --interval'],
  [[dumpPath('luajit/mem-leak'), '--time', '-o', path], '--time is for a CPU profile'],
])('refuses %j', (args, message) => {
  const { status, stderr } = run(['flamegraph', ...args]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});
