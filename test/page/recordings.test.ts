import { spawnSync } from 'node:child_process';
import { chmodSync, copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { formatBytes, formatCount } from '@ljprof/base';
import { output, run } from '../support/command';
import { dumpPath, expectedOf, scratchFolder, testData } from '../support/files';
import { describeWith } from '../support/tools';
import { useBrowser } from './browser';

const SHOP = dumpPath('tarantool/cpu-shop');
const SOURCES = ['--source-root', testData('workloads', 'tarantool')];
const MARKUP = '</title></script><img src=x onerror=alert(1)>&amp;"<!--';
const AWKWARD_NAMES = [
  'with space 12:0',
  'semi;colon.lua:0',
  'заказы/счёт.lua:0',
  'cp1251-\\xE7\\xE0\\xEA\\xE0\\xE7.lua:0',
  '</script><b>&"quoted":0',
  'SUM(A1)\\x09and a tab:0',
  'ansi\\x1B[31m.lua:0',
  '__proto__:0',
];

describeWith(['chromium'], 'flame graphs of real recordings', () => {
  const { openCommand, folder } = useBrowser();
  const open = (name, ...args) => openCommand(['flamegraph', dumpPath(name), ...args]);

  test('the line that stops the compiler is marked, and the card divides the time', async () => {
    const reader = await openCommand(['flamegraph', testData('recordings', 'v2-jit.ljprof')]);
    await reader.page
      .locator('tbody tr', { hasText: 'total (not_compiled.lua:4)' })
      .first()
      .click();
    expect(await reader.text('.source tr:has(.blocker)')).toMatch(
      /\s7\s.*no JIT: makes a closure$/,
    );
    expect(await reader.text('.details .jit')).toMatch(
      /Interpreted\s+10 samples, 14.3%\s+Compiled\s+0.*In C\s.*In the collector\s+16 samples, 22.9%.*makes a closure/s,
    );
  });

  test('the hottest Lua function stands out, and leads to its source', async () => {
    const reader = await open('tarantool/cpu-shop', ...SOURCES);
    expect((await reader.label('all')).figure).toBe('2,479');
    expect(await reader.text('.headline')).toMatch(
      /M.risk_score \(shop\/pricing.lua:6\)\s165 samples/,
    );
    await reader.page.locator('.headline').click();
    expect(await reader.text('.source [aria-current=true]')).toMatch(
      /^165\s*6\.7%\s+6\s+function M.risk_score\(customer_id, total\)$/,
    );
    expect(await reader.page.locator('.source .inside').count()).toBe(7);
  });

  test('its switches give what the options give', async () => {
    const switched = await open('tarantool/cpu-shop');
    await switched.button('Lua');
    await switched.page.getByLabel('VM state', { exact: true }).selectOption('GC');
    const filtered = await open('tarantool/cpu-shop', '--frames', 'lua', '--state', 'gc');
    expect(await switched.labels()).toEqual(await filtered.labels());
    expect(await switched.table('Functions')).toEqual(await filtered.table('Functions'));
    const { GC } = expectedOf('tarantool/cpu-shop').vmstate;
    expect((await switched.label('all')).figure).toBe(formatCount(GC));
    expect(await filtered.text('body')).toContain('Filtered by --state gc --frames lua');
  });

  test('a memory page has metrics, the timeline and the leaks', async () => {
    const { allocatedBytes, liveBytes, peakLiveBytes } = expectedOf('tarantool/mem-leak');
    const reader = await open('tarantool/mem-leak', '--metric', 'inuse_space', ...SOURCES);
    expect((await reader.label('all')).figure).toBe(formatBytes(liveBytes));
    await reader.page.getByLabel('Metric').selectOption('alloc_space');
    expect((await reader.label('all')).figure).toBe(formatBytes(allocatedBytes));
    expect(await reader.page.locator('.peak').textContent()).toBe(
      `Peak ${formatBytes(peakLiveBytes)}`,
    );
    expect((await reader.table('Leaks'))[0]).toMatch(
      /^\[trace\] M.remember \(shop\/cache.lua:6\) .* growing$/,
    );
    await reader.page.getByRole('grid', { name: 'Leaks' }).getByText('shop/cache.lua:6').click();
    expect(await reader.text('.source')).toContain('forever[M.leaked] = entry');
    await reader.page.locator('.plot .brush').hover();
    expect(await reader.text('.tooltip')).toMatch(/MiB live, .* from the chosen site$/);
  });

  test('a short recording is not passed off as free of leaks', async () => {
    const reader = await open('tarantool/mem-shop', '--metric', 'survived_space');
    expect(await reader.text('.leaks')).toMatch(/not conclusive[^]*about 4 times as long/);
    expect(await reader.text('.empty')).toContain('too short');
  });

  test('a diff points to the function that got slower', async () => {
    const sides = ['before', 'after'].map((side) => dumpPath(`tarantool/cpu-${side}`));
    const reader = await openCommand(['diff', ...sides]);
    expect(await reader.text('.headline')).toMatch(/^Grew most\s+shop\/pricing.lua:6\s/);
    expect((await reader.table('Functions'))[0]).toMatch(/^shop\/pricing.lua:6 \+11/);
  });

  test('merged memory dumps have leaks and no timeline, and a symbol flood is told', async () => {
    const reader = await open('tarantool/mem-leak', dumpPath('tarantool/mem-symbol-flood'));
    expect(await reader.text('h1')).toBe('2 dumps');
    expect(await reader.text('.leaks')).toContain('shop/cache.lua:6');
    expect(await reader.page.locator('.timeline').count()).toBe(0);
    expect(await reader.text('body')).toContain('inflates [internal]');
  });

  test('a cut dump and an empty one say so', async () => {
    expect(await (await open('tarantool/cpu-killed')).text('.notice >> nth=0')).toMatch(
      /cpu-killed.*cut/,
    );
    const empty = await open('luajit/cpu-empty');
    await empty.press('ArrowDown', 'Enter', 'i', 'f', 's', '/', 'a');
    expect(await empty.text('.empty')).toContain('This profile is empty');
  });

  test.each(['cpu-names', 'mem-names'])('names and titles stay text: %s', async (name) => {
    const reader = await open(`luajit/${name}`, '--title', `${MARKUP}\x1b`);
    expect(await reader.page.title()).toBe(`${MARKUP}\\x1B`);
    expect(await reader.text('h1')).toBe(`${MARKUP}\\x1B`);
    const table = reader.page.getByRole('grid', { name: 'Functions' });
    for (const awkward of AWKWARD_NAMES) {
      const stem = awkward.slice(0, -1);
      await table.getByText(stem).first().click();
      expect(await reader.text('.details .card-name')).toContain(stem);
    }
    await table.getByText('[string "local s = 0').first().click();
    expect(await reader.text('.source')).toMatch(/3\s*local s = 0/);
    expect(await reader.page.locator('b, img').count()).toBe(0);
  });

  test("a file's name stays text", async () => {
    const path = join(folder, '<img src=x onerror=alert(1)>\n.gz');
    copyFileSync(dumpPath('tarantool/cpu-killed'), path);
    const reader = await openCommand(['flamegraph', path]);
    for (const part of ['h1', '.notice >> nth=0']) {
      expect(await reader.text(part)).toContain('<img src=x onerror=alert(1)>\\x0A.gz');
    }
  });

  test.each(['tarantool/cpu-shop', 'tarantool/mem-leak', 'luajit/cpu-names'])(
    'no label of the picture runs out of its box: %s',
    async (name) => {
      const { page } = await openCommand(['flamegraph', dumpPath(name)], 'svg');
      const overruns = await page.locator('.boxes text').evaluateAll((texts) =>
        texts.map((text) => {
          const [label, box] = [text.getBBox(), text.parentNode.querySelector('rect').getBBox()];
          return label.x + label.width - (box.x + box.width);
        }),
      );
      expect(overruns.length).toBeGreaterThan(10);
      expect(Math.max(...overruns)).toBeLessThanOrEqual(0);
    },
  );
});

describeWith(['xmllint'], 'the SVG', () => {
  const path = join(scratchFolder(), 'names.svg');

  test.each(['cpu-names', 'mem-names'])('is well-formed, with every name intact: %s', (name) => {
    output([
      'flamegraph',
      dumpPath(`luajit/${name}`),
      '--title',
      `${MARKUP}\x01\uffff`,
      '-o',
      path,
    ]);
    const { stdout, stderr } = spawnSync('xmllint', ['--xpath', 'string(/)', path], {
      encoding: 'utf8',
    });
    expect(stderr).toBe('');
    for (const text of [MARKUP, ...AWKWARD_NAMES]) expect(stdout).toContain(text.slice(0, -1));
  });
});

describe('ljprof flamegraph', () => {
  const cwd = scratchFolder();
  const read = (name) => readFileSync(join(cwd, name), 'utf8');

  test('writes a page by default, and a picture by its extension', () => {
    expect(run(['flamegraph', SHOP], { cwd }).stderr).toContain('wrote flamegraph.html');
    expect(output(['flamegraph', SHOP, '-o', '-'], { cwd })).toBe(read('flamegraph.html'));
    output(['flamegraph', SHOP, '-o', 'shop.SVG'], { cwd });
    expect(read('shop.SVG')).toContain('<g class="lua-hot"><title>shop/pricing.lua:6 (');
    expect(read('shop.SVG')).toContain('All its boxes: 165 samples, 6.7%\nLua · shop/pricing.lua');
    expect(read('shop.SVG')).toMatch(/Hottest in Lua[^]*?>165 samples<[^]*?>shop\/pricing.lua:6</);
  });

  test('refuses a wrong call before it writes', () => {
    expect(run(['flamegraph', SHOP, '-o', 'shop.png'], { cwd }).status).toBe(2);
    expect(existsSync(join(cwd, 'shop.png'))).toBe(false);
    expect(run(['flamegraph', SHOP, '-o', '-', '--open'])).toMatchObject({ status: 2, stdout: '' });
  });

  test('--open hands the file to the browser, or says why it could not', () => {
    const browser = join(cwd, 'browser');
    writeFileSync(browser, '#!/bin/sh\nprintf %s "$1" > opened\n');
    chmodSync(browser, 0o755);
    const openWith = (BROWSER) =>
      run(['flamegraph', SHOP, '-o', 'a #1.html', '--open'], {
        cwd,
        env: { ...process.env, BROWSER },
      });
    expect(openWith(browser).stderr).not.toContain('warning');
    expect(read('opened')).toBe(pathToFileURL(join(cwd, 'a #1.html')).href);
    expect(openWith(join(cwd, 'absent'))).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('absent is not installed'),
    });
  });
});
