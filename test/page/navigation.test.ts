import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { output } from '../support/command';
import { dumpPath, testData } from '../support/files';
import { textProfile } from '../support/text-profile';
import { describeWith } from '../support/tools';
import { useBrowser } from './browser';

const SOURCES = ['--source-root', testData('workloads', 'tarantool')];
const WINDOW = { viewport: { width: 1280, height: 800 } };

describeWith(['chromium'], 'the page keeps your place', () => {
  const { openCommand, openProfile, openUrl, folder } = useBrowser();
  const open = (name, ...args) =>
    openCommand(['flamegraph', dumpPath(name), ...args], 'html', WINDOW);
  const scrollOf = ({ page }) => page.locator('.flames').evaluate((pane) => pane.scrollTop);
  const focusOf = ({ page }) => page.evaluate(() => document.activeElement.tagName);

  test('a zoom is on the same box after a round trip through Lua', async () => {
    const reader = await open('tarantool/cpu-shop', ...SOURCES);
    await reader.click('store (orders.lua:22)');
    const before = await reader.crumbs();
    await reader.button('Lua');
    await reader.button('All frames');
    expect(await reader.crumbs()).toEqual(before);
    expect((await reader.label('store (shop/orders.lua:22)')).figure).toBe('396');
  });

  test('a link holds names, so it outlasts a change of file', async () => {
    const path = join(folder, 'same.html');
    const write = (side) =>
      output(['flamegraph', dumpPath(`tarantool/cpu-${side}`), '--frames', 'lua', '-o', path]);
    write('before');
    const reader = await openUrl(pathToFileURL(path).href);
    await reader.click('[gc]');
    write('after');
    await reader.page.reload();
    expect((await reader.crumbs()).at(-1)).toBe('[gc]');
  });

  test('Back undoes the zoom, and nothing else', async () => {
    const reader = await open('tarantool/cpu-shop');
    await reader.click('fiber_pool_f');
    await reader.press('d');
    await reader.button('Total');
    await reader.page.getByRole('searchbox').fill('json');
    await reader.page.goBack();
    await reader.settle();
    expect(await reader.crumbs()).toEqual(['all']);
    expect(await reader.url()).toMatch(/search=json.*sort=total.*theme=dark/);
  });

  test('Back returns to the place that was scrolled to', async () => {
    const reader = await open('luajit/cpu-deep');
    await reader.page.locator('.flames').evaluate((pane) => pane.scrollTo(0, 3000));
    await reader.settle();
    await reader.page.locator('canvas').click({ position: { x: 20, y: 200 } });
    await reader.page.goBack();
    await reader.settle();
    expect(await scrollOf(reader)).toBe(3000);
  });

  test('a chosen row far down the table is in view after a reload', async () => {
    const lines = Array.from({ length: 150 }, (_, index) => `f${index} ${200 - index}`);
    const { page } = await openProfile(textProfile(...lines), { hash: '#function=native%3Af100' });
    const { y } = await page.getByRole('row', { name: /^f100 / }).boundingBox();
    const pane = await page.locator('.functions').boundingBox();
    expect(y > pane.y && y < pane.y + pane.height).toBe(true);
  });

  test('a click at the bottom of the pane brings its callees into view', async () => {
    const names = Array.from({ length: 100 }, (_, depth) => `f${depth}`);
    const reader = await openProfile(textProfile(`${names.join(';')} 9`, 'other 1'));
    const depth = (await reader.rows()).length - 3;
    await reader.click(`f${depth}`);
    expect(await reader.rows()).toContain(`f${depth + 5}`);
  });

  test('narrow frames spread out, and a search lights those inside them', async () => {
    const lines = Array.from({ length: 3000 }, (_, index) => `main;leaf${index} 1`);
    const reader = await openProfile(textProfile(...lines), { hash: '#direction=inverted' });
    const canvas = reader.page.locator('canvas');
    const hasLeaves = async () => (await reader.labels()).some(({ text }) => /^lea/.test(text));
    expect(await hasLeaves()).toBe(false);
    const picture = () => reader.settle().then(() => canvas.evaluate((it) => it.toDataURL()));
    await reader.page.getByRole('searchbox').fill('leaf1234');
    const lit = await picture();
    await reader.page.getByRole('searchbox').fill('leaf2999');
    expect(await picture()).not.toBe(lit);
    for (let clicks = 0; clicks < 3 && !(await hasLeaves()); clicks++)
      await canvas.click({ position: { x: 100, y: 27 } });
    expect(await hasLeaves()).toBe(true);
    expect(await reader.url()).toContain('spread=');
  });

  test('a pattern that would never end is refused', async () => {
    const reader = await openProfile(textProfile(`main;${'a_'.repeat(40)}end 1`));
    await reader.page.getByRole('searchbox').fill('/(\\w+_?)+\\.lua/');
    await reader.page.locator('output', { hasText: /too slow/i }).waitFor();
    await reader.page.getByRole('searchbox').fill('/ma.n/');
    await reader.page.locator('output', { hasText: '1 sample' }).waitFor();
    expect(await reader.text('output')).toContain('100.0%');
  });

  test('focus stays near, and a menu keeps its letters', async () => {
    const reader = await open('tarantool/cpu-shop');
    await reader.click('fiber_pool_f');
    await reader.page.locator('.crumbs button').first().press('Enter');
    expect(await focusOf(reader)).not.toBe('BODY');
    await reader.page
      .getByRole('row', { name: /^\[gc\]/ })
      .first()
      .click();
    await reader.press('f');
    expect(await focusOf(reader)).not.toBe('BODY');
    await reader.page.getByRole('button', { name: /^Close/ }).press('Enter');
    expect(await focusOf(reader)).not.toBe('BODY');
    await reader.page.getByLabel('VM state').first().press('t');
    expect(await reader.url()).toContain('state=TRACE');
    expect(await reader.url()).not.toContain('table=hidden');
  });

  test('a leak that is clicked stays in view', async () => {
    const reader = await open('tarantool/mem-leaks-mixed', ...SOURCES);
    const row = reader.page.getByRole('grid', { name: 'Leaks' }).locator('tbody tr').nth(6);
    await row.click();
    await reader.settle();
    const isOnTop = await row.evaluate((it) => {
      const { x, y, height } = it.getBoundingClientRect();
      return it.contains(document.elementFromPoint(x + 40, y + height / 2));
    });
    expect([isOnTop, await row.getAttribute('aria-selected')]).toEqual([true, 'true']);
  });
});
