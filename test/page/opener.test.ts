import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { dumpPath, testData } from '../support/files';
import { describeWith } from '../support/tools';
import { useBrowser } from './browser';

const [SHOP, BEFORE, AFTER] = ['shop', 'before', 'after'].map((name) =>
  dumpPath(`tarantool/cpu-${name}`),
);
const SOURCES = testData('workloads', 'tarantool');

describeWith(['chromium'], 'what the page that opens dumps keeps', () => {
  const { openCommand, openIn, openUrl, folder } = useBrowser();
  const rangeOf = ({ page }) => page.getByLabel('Range', { exact: true });
  const waitForTitle = ({ page }, text) => page.locator('h1', { hasText: text }).waitFor();

  function copy(from, to) {
    const path = join(folder, to);
    mkdirSync(dirname(path), { recursive: true });
    copyFileSync(from, path);
    return path;
  }

  async function drop({ page }, ...names) {
    const session = await page.context().newCDPSession(page);
    const files = names.map((name) => join(folder, name));
    const data = { items: [], files, dragOperationsMask: 1 };
    for (const type of ['dragEnter', 'dragOver', 'drop'])
      await session.send('Input.dispatchDragEvent', { type, x: 300, y: 300, data });
  }

  test('what is chosen while a dump is being read applies to that dump', async () => {
    const reader = await openIn('viewer', SHOP);
    // The worker gets no task until all three are chosen.
    await reader.page.evaluate(() => {
      const { postMessage } = Worker.prototype;
      let held = 2;
      Worker.prototype.postMessage = function (task) {
        if (held-- <= 0) postMessage.call(this, task);
      };
    });
    await reader.page.getByLabel('Files to open').setInputFiles(BEFORE);
    await reader.page.getByLabel('Source folder').setInputFiles(SOURCES);
    await reader.choose(AFTER, 'Files to compare');
    expect(await reader.page.title()).toBe('cpu-before.bin.gz → cpu-after.bin.gz');
    expect(await reader.text('.headline')).toContain('M.risk_score');
    await reader.choose(SHOP, 'Files to compare');
    expect(await reader.page.title()).toBe('cpu-after.bin.gz → cpu-shop.bin.gz');
  });

  test('a path that was recorded to again is compared with what it held', async () => {
    const reader = await openIn('viewer', copy(BEFORE, 'again.bin.gz'));
    await reader.choose(copy(AFTER, 'again.bin.gz'), 'Files to compare');
    await reader.choose(SOURCES, 'Source folder');
    const command = await openCommand(['diff', BEFORE, AFTER, '--source-root', SOURCES]);
    expect(await reader.table('Functions')).toEqual(await command.table('Functions'));
  });

  test('dropped folders give their dumps and their source', async () => {
    copy(BEFORE, 'mixed/one');
    copy(AFTER, 'mixed/two.bin.gz');
    copy(join(SOURCES, 'shop/pricing.lua'), 'mixed/shop/pricing.lua');
    writeFileSync(join(folder, 'mixed/README'), 'Not a profile.');
    [SHOP, BEFORE, AFTER].forEach((dump, at) => copy(dump, `nested/host${at}/cpu.bin.gz`));
    for (const name of ['orders', 'cache'])
      copy(join(SOURCES, `shop/${name}.lua`), `${name}/shop/${name}.lua`);

    const reader = await openCommand(['viewer']);
    await drop(reader, 'mixed');
    await waitForTitle(reader, '2 dumps');
    expect(await reader.text('.inputs')).toContain('mixed/one, mixed/two.bin.gz');
    expect(await reader.text('.headline')).toContain('M.risk_score');
    await drop(reader, 'nested', 'orders', 'cache');
    await waitForTitle(reader, '3 dumps');
    expect(await reader.page.locator('.folder').allTextContents()).toEqual([
      'orders',
      'cache',
      'mixed',
    ]);
    await reader.page.getByRole('searchbox').fill('store (');
    expect((await reader.table('Functions')).join()).toContain('shop/orders.lua:22');
  });

  test('the view outlasts a change of source, and is saved', async () => {
    const reader = await openIn('viewer', copy(SHOP, 'профиль.bin.gz'));
    await reader.page.locator('.headline').click();
    await reader.press('d');
    await reader.page.getByRole('searchbox').fill('pricing');
    await rangeOf(reader).fill('10%..90%');
    await reader.press('Enter');
    expect(await reader.text('.details')).toContain('choose it with Source…');
    const url = await reader.url();
    await reader.choose(SOURCES, 'Source folder');
    expect(await reader.url()).toBe(url);
    expect(await reader.text('.source [aria-current=true]')).toContain('function M.risk_score');

    const [download] = await Promise.all([
      reader.page.waitForEvent('download'),
      reader.button('Save'),
    ]);
    expect(download.suggestedFilename()).toBe('профиль.bin.gz.html');
    await download.saveAs(join(folder, 'view.html'));
    const saved = await openUrl(pathToFileURL(join(folder, 'view.html')).href);
    expect(new URL(await saved.url()).hash).toBe(new URL(url).hash);

    await reader.button('Stop using the source in tarantool');
    await reader.page.locator('.source').waitFor({ state: 'hidden' });
  });

  test("one file's range is not applied to another", async () => {
    const reader = await openIn('viewer', SHOP);
    const setRange = (range) =>
      rangeOf(reader)
        .fill(range)
        .then(() => reader.press('Enter'));
    await setRange('10%..20%');
    await setRange('30%..40%');
    await reader.choose(BEFORE);
    await reader.page.goBack();
    await reader.settle();
    expect(await rangeOf(reader).inputValue()).toBe('');
    await setRange('50%..60%');
    await reader.page.reload();
    expect(await rangeOf(await reader.choose(BEFORE)).inputValue()).toBe('50%..60%');
    await reader.page.reload();
    expect(await rangeOf(await reader.choose(AFTER)).inputValue()).toBe('');
  });

  test('an error covers no button of a phone, and says what only the command can do', async () => {
    const reader = await openCommand(['viewer'], 'html', { viewport: { width: 375, height: 560 } });
    writeFileSync(join(folder, 'binary'), readFileSync(testData('symbols', 'gcc-dwarf5.so')));
    await reader.choose(join(folder, 'binary'));
    expect(await reader.text('.status')).toMatch(/--binary \(an option of ljprof flamegraph/);
    for (const at of [0, 1])
      expect(await reader.isInSight(`.welcome .link >> nth=${at}`)).toBe(true);
  });
});
