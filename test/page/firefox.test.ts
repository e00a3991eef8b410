import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { launch } from 'puppeteer-core';
import { output } from '../support/command';
import { dumpPath, scratchFolder, testData } from '../support/files';
import { describeWith, findTool } from '../support/tools';

describeWith(['firefox-esr'], 'in Firefox', () => {
  const folder = scratchFolder();
  const faults = [];
  let browser;
  let page;
  beforeAll(async () => {
    // Playwright drives only its own build of Firefox.
    browser = await launch({ browser: 'firefox', executablePath: findTool('firefox-esr') });
    page = await browser.newPage();
    page.on('pageerror', (error) => faults.push(error.message));
  });
  afterAll(() => browser?.close());
  afterEach(() => expect(faults.splice(0)).toEqual([]));

  async function open(name, args, height = 800) {
    const path = join(folder, `${name}.html`);
    output([...args, '-o', path]);
    await page.setViewport({ width: 1280, height });
    await page.goto(pathToFileURL(path).href);
    await page.waitForSelector('.functions td, .welcome');
  }
  const textsOf = (selector) =>
    page.$$eval(selector, (all) => all.map(({ textContent }) => textContent));
  const waitForText = (selector, text) =>
    page.waitForFunction(
      (selector, text) => document.querySelector(selector)?.textContent.includes(text),
      {},
      selector,
      text,
    );
  const upload = async (chooser, file) =>
    (await page.$(`[aria-label="${chooser}"]`)).uploadFile(file);

  test('a page opens a dump, zooms, compares, and opens other kinds', async () => {
    await open('viewer', ['viewer']);
    await upload('Files to open', dumpPath('tarantool/cpu-shop'));
    await page.waitForSelector('.functions td');
    expect((await textsOf('.headline'))[0]).toMatch(/pricing\.lua:6\s*165 samples/);
    await page.click('canvas', { offset: { x: 30, y: 27 }, count: 2 });
    await page.waitForSelector('.crumbs * + button');
    expect(await textsOf('.crumbs button')).toEqual(['all', 'coro_init']);

    await upload('Files to compare', dumpPath('tarantool/cpu-after'));
    await waitForText('h1', 'cpu-shop.bin.gz → cpu-after.bin.gz');
    expect(await textsOf('.crumbs button')).toEqual(['all']);
    await upload('Files to open', testData('recordings', 'v2-wall.ljprof'));
    await waitForText('.headline', 'checkout (queue_at_lock.lua:11)');
    await upload('Files to open', testData('recordings', 'v2-heap.ljprof'));
    await waitForText('.holders', '2,000 tables like {id, lines, price}');
  });

  test('a recording is grouped, searched, and leads to a line', async () => {
    await open('requests', ['flamegraph', testData('recordings', 'v2-cpu.ljprof')]);
    await page.select('[aria-label="Group by"]', 'request');
    await page.type('#search', '/JSON\\.dec/i');
    await waitForText('.groups thead', 'Matched');
    await waitForText('.groups tbody tr:only-child', '[call] copy');
    await page.click('.groups tbody tr');
    await page.click('[aria-label="Callees"] tbody tr');
    expect((await textsOf('.source'))[0]).toContain('json.decode(');
  });

  test('the source of a suspect comes into a low window', async () => {
    const sources = ['--source-root', testData('workloads', 'tarantool')];
    await open('leaks', ['flamegraph', dumpPath('tarantool/mem-leaks-mixed'), ...sources], 650);
    await page.click('.suspect');
    const line = await page.waitForSelector('.source [aria-current=true]');
    expect((await line.boundingBox()).y).toBeLessThan(630);
  });
});
