import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { run } from '../support/command';
import { dumpPath, testData } from '../support/files';
import { recordingsIn } from '../support/recordings';
import { describeWith } from '../support/tools';
import { useBrowser } from './browser';

const SHOP = dumpPath('tarantool/cpu-shop');
const [BEFORE, AFTER] = ['before', 'after'].map((side) => dumpPath(`tarantool/cpu-${side}`));

describeWith(['chromium'], 'the page that opens dumps', () => {
  const { openCommand, openUrl, folder } = useBrowser();

  const choose = (reader, ...args) => reader.choose(...args);
  const opened = async (files) => choose(await openCommand(['viewer']), files);
  const noticesOf = async ({ page }) =>
    (await page.locator('.notice').allTextContents()).map((text) => text.replace(/\/\S*\//g, ''));

  async function expectSame(reader, args) {
    const command = await openCommand(args);
    expect(await reader.table('Functions')).toEqual(await command.table('Functions'));
    expect(await noticesOf(reader)).toEqual(await noticesOf(command));
  }

  test.each([
    'tarantool/cpu-killed.bin.gz',
    'tarantool/mem-leak.bin.gz',
    'luajit/cpu-sandwich.stock.txt',
    'zstd/whole.bin.zst',
    'recordings/v1-cpu.ljprof',
    'recordings/v2-heap.ljprof',
  ])("has the command's figures and warnings for %s", async (file) => {
    await expectSame(await opened(testData(file)), ['flamegraph', testData(file)]);
  });

  test('merges several files, and compares two', async () => {
    await expectSame(await opened([BEFORE, AFTER]), ['flamegraph', BEFORE, AFTER]);
    const compared = await choose(await opened(BEFORE), AFTER, 'Files to compare');
    await expectSame(compared, ['diff', BEFORE, AFTER]);
  });

  test('matches code that moved to other lines and folders, and shows each side its own text', async () => {
    const { cpu } = recordingsIn(folder);
    const price = ['function M.price(item)', '  return item.cost * rate(item)', 'end'];
    const legacy = ['function M.legacy(cart)', '  return recount(cart)', 'end'];
    const [old, young] = [41, 42].map((release) => `/srv/${release}/app.lua`);
    const sides = [
      cpu('41.ljprof', { [old]: [...price, ...legacy] }, [
        [old, 1, 2, 500],
        [old, 4, 5, 500],
      ]),
      cpu('42.ljprof', { [young]: ['', '', '', ...price] }, [[young, 4, 5, 500]]),
    ].map((name) => join(folder, name));
    const reader = await choose(await opened(sides[0]), sides[1], 'Files to compare');
    const table = JSON.stringify(await reader.table('Functions'));
    expect(table).toContain('M.price (/srv/42/app.lua:4)');
    expect(table).not.toContain('app.lua:1');
    await reader.page.getByRole('gridcell', { name: 'M.legacy' }).first().click();
    expect(await reader.page.locator('.source [aria-current=true]').textContent()).toMatch(
      /50\.0 pt.*M\.legacy/,
    );
    await expectSame(await choose(await opened(sides[0]), sides[1], 'Files to compare'), [
      'diff',
      ...sides,
    ]);
  });

  test('takes names and source from a folder, and saves an ordinary page', async () => {
    const reader = await choose(
      await opened(SHOP),
      testData('workloads', 'tarantool'),
      'Source folder',
    );
    const [download] = await Promise.all([
      reader.page.waitForEvent('download'),
      reader.button('Save'),
    ]);
    const path = join(folder, 'saved.html');
    await download.saveAs(path);
    const saved = await openUrl(pathToFileURL(path).href);
    await saved.page.locator('.headline').click();
    expect(await saved.text('.source [aria-current=true]')).toContain('function M.risk_score');
  });

  test("gives the command's message for a wrong file, and stays usable", async () => {
    writeFileSync(join(folder, 'notes.txt'), 'Dear diary, nothing leaked today.\n');
    const reader = await opened(join(folder, 'notes.txt'));
    const { stderr } = run(['report', 'notes.txt'], { cwd: folder });
    expect(stderr).toContain(await reader.text('.status [role=alert]'));
    expect((await (await choose(reader, SHOP)).label('all')).figure).toBe('2,479');
  });

  test('reading can be cancelled', async () => {
    const path = join(folder, 'long.bin.gz');
    writeFileSync(path, Buffer.concat(Array(200).fill(readFileSync(SHOP))));
    const { page } = await openCommand(['viewer']);
    await page.getByLabel('Files to open').setInputFiles(path);
    await page.getByRole('button', { name: 'Cancel' }).click();
    expect([
      await page.locator('.status').isVisible(),
      await page.locator('.welcome').isVisible(),
    ]).toEqual([false, true]);
  });
});
