import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { output } from '../support/command';
import { dumpPath, scratchFolder, testData } from '../support/files';
import { textProfile } from '../support/text-profile';
import { describeWith } from '../support/tools';
import { useBrowser } from './browser';

const SOURCES = ['--source-root', testData('workloads', 'tarantool')];
const folder = scratchFolder();
const MIXED = dumpPath('tarantool/mem-leaks-mixed');

describeWith(['chromium'], 'the page does not mislead', () => {
  const { openCommand, openProfile } = useBrowser();

  test('an estimated caller has its callees, and they have it', async () => {
    const profile = textProfile(
      'a.lua:1;b.lua:1 15',
      'a.lua:1;[estimated callers];b.lua:1 60',
      'c.lua:1;[estimated callers];d.lua:1 25',
    );
    const reader = await openProfile(profile, { hash: '#function=lua:a.lua:1' });
    expect(await reader.table('Callees')).toEqual(['b.lua:1 ~75 75.0%']);
    await reader.page.getByRole('grid', { name: 'Callees' }).getByText('b.lua:1').click();
    expect(await reader.table('Callers')).toEqual(['a.lua:1 ~75 75.0%']);
  });

  test('a zero is not given for what is hidden, or is in a trace', async () => {
    const profile = textProfile('main;a.lua:1;[trace] a.lua:2 9 TRACE', 'main;flush 1');
    const reader = await openProfile(profile, { hash: '#function=native:flush&frames=lua' });
    expect(await reader.text('.details')).toMatch(/^flush\s+Native\s+Hidden, since only Lua/);
    await reader.button('Show all frames');
    await reader.button('Inverted');
    expect((await reader.tooltip('a.lua:1')).join()).toContain('Self,9 samples');
    expect(await reader.tooltip('main')).not.toContain('Self');
    await reader.page.getByRole('searchbox').fill('/FLUSH$/i ');
    await reader.page.locator('output', { hasText: '1 sample' }).waitFor();
  });

  test('a double click zooms to the box that was under the pointer', async () => {
    const names = Array.from({ length: 100 }, (_, depth) => `f${depth}`);
    const reader = await openProfile(textProfile(`${names.join(';')} 9`, 'other 1'));
    const { x, y } = await reader.label('f30');
    await reader.page.locator('canvas').dblclick({ position: { x, y } });
    expect((await reader.crumbs()).at(-1)).toBe('f30');
    expect(await reader.isInSight('.functions [aria-selected=true]')).toBe(true);
  });

  test("a burst's link clears the zoom, and has the share that it selects", async () => {
    const reader = await openCommand(['flamegraph', dumpPath('tarantool/cpu-burst')]);
    await reader.click('desk/faults.lua:79');
    const link = reader.page.locator('.burst').first();
    const [share] = /[\d.]+%/.exec(await link.getAttribute('title'));
    await link.click();
    expect(await reader.crumbs()).toEqual(['all']);
    expect(await reader.text('.details dd >> nth=0')).toContain(share);
    expect(await reader.text('.notices')).not.toContain('`');

    const entries = () => reader.page.evaluate(() => history.length);
    const before = await entries();
    await reader.page.getByRole('slider').first().focus();
    await reader.press('ArrowLeft', 'ArrowLeft', 'ArrowLeft');
    expect(await entries()).toBe(before + 1);
  });

  test("a suspect that was made in C shows its keeper's line and its own curve", async () => {
    const context = { viewport: { width: 1366, height: 650 } };
    const reader = await openCommand(['flamegraph', MIXED, ...SOURCES], 'html', context);
    for (const control of ['.suspect', '.headline']) {
      await reader.page.locator(control).first().click();
      expect(await reader.text('.source [aria-current=true]')).toContain(
        'profiles[n] = json.decode',
      );
      expect(await reader.isInSight('.source [aria-current=true]')).toBe(true);
      expect(await reader.text('.timeline h2')).toContain('json_decode');
      await reader.press('Escape');
    }
    expect(await reader.text('.leaks')).toContain('a leak is larger than it shows');
  });

  test('a memory page marks the range that it was written with, and offers no times', async () => {
    const reader = await openCommand(['flamegraph', MIXED, '--range', '25%..50%']);
    const widths = await reader.page
      .locator('.shade')
      .evaluateAll((shades) => shades.map(({ style }) => parseFloat(style.width)));
    expect(widths).toEqual([25, 50]);
    for (const range of ['x', '1..2', '1s..2s']) {
      await reader.page.getByLabel('Range', { exact: true }).fill(range);
      await reader.press('Enter');
      expect(await reader.text('.fault')).toMatch(/\(60%\)$|\.\.10%$|give percentages$/);
    }
    await reader.page.locator('.suspect').first().click();
    expect(await reader.text('.details')).toContain('--source-root');
  });

  test('a comparison of memory has every metric, and tells of one that it lacks', async () => {
    const sides = ['no-leak', 'leak'].map((name) => dumpPath(`tarantool/mem-${name}`));
    const reader = await openCommand(['diff', ...sides], 'html', {
      viewport: { width: 600, height: 700 },
    });
    expect(await reader.page.getByLabel('Metric').locator('option').count()).toBe(9);
    const after = await reader.page.locator('h1 .cut-start').last().boundingBox();
    expect(after.width > 150 && after.x + after.width < 600).toBe(true);
    await reader.button('Amounts');
    expect(await reader.text('.summary')).toContain('compared as amounts');
    await reader.page.evaluate(() => (location.hash = 'metric=wall'));
    await reader.page.getByText('The link asks for metric=wall').waitFor();
  });
});

test('a picture says how many suspects it leaves out, and what it merges', () => {
  const dumps = ['leaks-mixed', 'leak', 'leak-builtin', 'leak-late', 'leak-string'].map((name) =>
    dumpPath(`tarantool/mem-${name}`),
  );
  const path = join(folder, 'merged.svg');
  output(['flamegraph', ...dumps, '-o', path]);
  const picture = readFileSync(path, 'utf8');
  const [, count] = /Leaks: (\d+) suspects/.exec(picture);
  expect(picture).toContain(`And ${count - 8} more suspect`);
  expect(picture).toMatch(/A merge of 5 dumps: [^]*mem-leak-late/);
});
