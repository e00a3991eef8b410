import { output } from '../support/command';
import { dumpPath, testData } from '../support/files';
import { describeWith } from '../support/tools';
import { useBrowser } from './browser';

const BURST = dumpPath('tarantool/cpu-burst');
const LEAK = dumpPath('tarantool/mem-leak');

describeWith(['chromium'], "the page's timeline", () => {
  const { openCommand, openUrl } = useBrowser();
  const rangeOf = ({ page }) => page.getByLabel('Range', { exact: true }).inputValue();

  async function drag({ page }, from, to) {
    const { x, y, width, height } = await page.locator('.brush').boundingBox();
    await page.mouse.move(x + from * width, y + height / 2);
    await page.mouse.down();
    await page.mouse.move(x + to * width, y + height / 2, { steps: 3 });
    await page.mouse.up();
  }

  test.each([
    ['samples', BURST],
    ['blocks', LEAK],
  ])('a drag selects the %s that --range does, and is in the link', async (_, dump) => {
    const reader = await openCommand(['flamegraph', dump]);
    const whole = (await reader.label('all')).figure;
    await drag(reader, 0.25, 0.5);
    const ranged = await openCommand(['flamegraph', dump, '--range', await rangeOf(reader)]);
    expect((await reader.label('all')).figure).not.toBe(whole);
    expect(await reader.table('Functions')).toEqual(await ranged.table('Functions'));
    expect(await (await openUrl(await reader.url())).labels()).toEqual(await reader.labels());
  });

  test('the keyboard sets a range', async () => {
    const reader = await openCommand(['flamegraph', BURST]);
    await reader.page.getByRole('slider', { name: 'Start of the range' }).press('Shift+ArrowRight');
    expect(await rangeOf(reader)).toMatch(/^10%\.\./);
    await reader.press('r');
    await reader.page.keyboard.type('9..x\n');
    expect(await reader.text('.range .fault')).toContain('is not an end of a range');
  });

  test('marks each stall, and a click selects it', async () => {
    const recording = testData('recordings', 'v2-stalls.ljprof');
    const { stalls } = JSON.parse(output(['report', recording, '--json']));
    const reader = await openCommand(['flamegraph', recording]);
    expect(await reader.page.locator('.stall').count()).toBe(stalls.length);
    await reader.page.getByRole('button', { name: /^Stall of 303 ms: .*stalls\.resolve/ }).click();
    expect(await rangeOf(reader)).toBe(stalls.at(-1).range);
    expect(await reader.text('.stall[aria-pressed=true]')).toBe('');
    expect(await reader.label('[blocked]')).toBeDefined();
  });

  test('points to the burst that the report names, and lights its share', async () => {
    const [burst] = JSON.parse(output(['report', BURST, '--json'])).bursts;
    const reader = await openCommand(['flamegraph', BURST]);
    await reader.page.locator('.burst').first().click();
    expect(await reader.text('.details .card-name')).toBe(burst.name);
    expect(parseFloat(await rangeOf(reader))).toBeCloseTo(100 * burst.from, 0);
    expect(await reader.page.locator('.plot .lit').count()).toBe(1);
  });

  test('a merge of dumps says why it has none', async () => {
    const reader = await openCommand(['flamegraph', BURST, dumpPath('tarantool/cpu-steady')]);
    expect(await reader.page.locator('.brush').count()).toBe(0);
    expect(await reader.text('body')).toMatch(/no (common )?clock|no timeline/i);
  });
});
