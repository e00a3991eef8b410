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

  test('names under long folders keep their ends, and the table can be widened', async () => {
    const reader = await openCommand(
      ['flamegraph', dumpPath('tarantool/cpu-callers-market')],
      'html',
      { viewport: { width: 1280, height: 800 } },
    );
    const { page } = reader;
    await reader.button('Lua');
    await reader.button('Total');
    const cutParts = () =>
      page
        .locator('.functions tbody tr:nth-child(-n + 20) .cut-middle > *')
        .evaluateAll((parts) =>
          parts.flatMap((part) => (part.scrollWidth > part.clientWidth ? part.className : [])),
        );
    // Only the deepest modules are cut, and they lose the start of their paths.
    const cut = await cutParts();
    expect(cut.length).toBeLessThan(5);
    expect(cut.filter((part) => part !== 'cut-start')).toEqual([]);
    const { x, y, width } = await boxOf(page, 'aside');
    await page.mouse.move(x, y + 200);
    await page.mouse.down();
    await page.mouse.move(x - 200, y + 200);
    await page.mouse.up();
    await page.waitForURL(/width=/);
    await page.reload();
    await page.locator('.functions').waitFor();
    expect((await boxOf(page, 'aside')).width).toBeCloseTo(width + 200, -1);
    expect(await cutParts()).toEqual([]);
  });

  test("a phone has the key, the keyboard's cursor and a low row's details in sight", async () => {
    const reader = await open('tarantool/cpu-shop', 375, 600);
    const { page } = reader;
    const key = await boxOf(page, '.key > :last-child');
    expect(key.x + key.width).toBeLessThanOrEqual(375);
    await reader.press(...Array(16).fill('ArrowDown'));
    const graph = await boxOf(page, '.flames');
    expect(graph.y + graph.height).toBeLessThanOrEqual(601);
    await page.locator('.functions tbody tr').nth(15).click();
    expect(await reader.isInSight('.details .card')).toBe(true);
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
