import { dumpPath, testData } from '../support/files';
import { textProfile } from '../support/text-profile';
import { describeWith } from '../support/tools';
import { useBrowser } from './browser';

const SOURCES = ['--source-root', testData('workloads', 'tarantool')];
const SIZES = [
  [320, 600],
  [420, 700],
  [768, 790],
  [1366, 625],
];

describeWith(['chromium'], 'the page in a small window', () => {
  const { openCommand, openProfile } = useBrowser();
  const open = (name, width, height) =>
    openCommand(['flamegraph', dumpPath(name), ...SOURCES], 'html', {
      viewport: { width, height },
    });
  const boxOf = (page, selector) => page.locator(selector).first().boundingBox();
  const overflowOf = (page) =>
    page.evaluate(() => document.documentElement.scrollWidth - innerWidth);

  test.each(SIZES)('%i×%i: every pane of a CPU profile can be read', async (width, height) => {
    const { page } = await open('tarantool/cpu-shop', width, height);
    await page.locator('.headline').click();
    expect((await boxOf(page, '.functions tbody td')).width).toBeGreaterThan(140);
    expect((await boxOf(page, '.source')).height).toBeGreaterThan(120);
    expect((await boxOf(page, '.flames')).height).toBeGreaterThan(140);
    const figure = await page.locator('.headline').getByText('165 samples').boundingBox();
    expect(figure.x + figure.width).toBeLessThanOrEqual(width);
    expect(await overflowOf(page)).toBeLessThanOrEqual(0);
  });

  test.each(SIZES)('%i×%i: the heap chart has a scale', async (width, height) => {
    const { page } = await open('tarantool/mem-leak', width, height);
    const marks = await page.locator('.plot svg text').allTextContents();
    expect(marks.filter((text) => /^[\d.]+ MiB$/.test(text)).length).toBeGreaterThan(1);
    expect(await overflowOf(page)).toBeLessThanOrEqual(0);
  });

  test('counts of many millions stay in their cells', async () => {
    const { page } = await openProfile(textProfile('main;a 123456789', 'main;b 987654321'));
    const overruns = await page
      .locator('.functions tbody td:not(:first-child)')
      .evaluateAll((cells) => cells.map((cell) => cell.scrollWidth - cell.clientWidth));
    expect(overruns.length).toBeGreaterThan(5);
    expect(Math.max(...overruns)).toBe(0);
  });
});
