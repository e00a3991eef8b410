import { SWATCHES } from '@ljprof/views';
import { textProfile } from '../support/text-profile';
import { describeWith } from '../support/tools';
import { useBrowser } from './browser';

const PROFILE = textProfile(
  'main;app.lua:1;app.lua:9;[trace] app.lua:10 40 TRACE',
  'main;app.lua:1;app.lua:9;string.rep;memcpy 10 FFUNC',
  'main;app.lua:1;[gc] 20 GC',
  'main;flush;memcpy 30 CFUNC',
);
const TOP_DOWN = [
  'all',
  'main',
  'app.lua:1 | flush',
  'app.lua:9 | [gc] | memcpy',
  '[trace] app.lua:10 | string.rep',
  'memcpy',
];

describeWith(['chromium'], 'the flame graph page', () => {
  const { openProfile, openUrl } = useBrowser();

  test('draws boxes to scale, coloured as the legend says, with tooltips', async () => {
    const reader = await openProfile(PROFILE, { title: 'Shop' });
    expect(await reader.page.title()).toBe('Shop');
    expect(await reader.rows()).toEqual(TOP_DOWN);
    const [all, gc] = [await reader.label('all'), await reader.label('[gc]')];
    expect(gc.width / all.width).toBeCloseTo(0.2, 2);
    expect(gc).toMatchObject({ figure: '20', colour: SWATCHES['vm-hot'].light });
    expect((await reader.label('app.lua:1')).colour).toBe(SWATCHES.lua.light);
    expect((await reader.label('app.lua:9')).colour).toBe(SWATCHES['lua-hot'].light);
    expect(await reader.text('.legend')).toMatch(/^Lua\sJIT trace\sBuiltin\sNative\sVM\s/);
    expect(await reader.tooltip('app.lua:9')).toEqual([
      'app.lua:9',
      'Lua · app.lua, line 9',
      'Total',
      '50 samples, 50.0%',
      'Self',
      '40 samples, 40.0%',
      'In its traces',
      '40 samples of the self',
    ]);
  });

  test('zooms in by a click, and out by a breadcrumb or Back', async () => {
    const reader = await openProfile(PROFILE);
    await reader.click('string.rep');
    expect(await reader.crumbs()).toEqual(['all', 'main', 'app.lua:1', 'app.lua:9', 'string.rep']);
    expect((await reader.label('memcpy')).width).toBe((await reader.label('all')).width);
    await reader.button('app.lua:1');
    expect((await reader.rows()).slice(2, 4)).toEqual(['app.lua:1', 'app.lua:9 | [gc]']);
    await reader.page.goBack();
    await reader.page.locator('.crumbs [aria-current]', { hasText: 'string.rep' }).waitFor();
    await reader.button('all');
    expect(await reader.rows()).toEqual(TOP_DOWN);
  });

  test('searches, counting each stack once', async () => {
    const reader = await openProfile(PROFILE);
    const matched = async (query) => {
      await reader.page.getByRole('searchbox').fill(query);
      await reader.page.locator('output', { hasNotText: 'Searching' }).waitFor();
      return reader.text('output');
    };
    expect(await matched('APP.lua')).toBe('70 samples, 70.0%');
    expect(await matched('/^(flush|string)/')).toBe('40 samples, 40.0%');
    expect(await matched('/(/')).toBe('Bad pattern');
    expect(await matched('absent')).toBe('No match');
    expect(await matched('[gc]')).toBe('20 samples, 20.0%');
    const bright = (await reader.labels()).filter(({ opacity }) => opacity === 1);
    expect(bright.map(({ text }) => text)).toEqual(['[gc]']);
    expect(await reader.table('Functions')).toEqual(['[gc] 20 20.0% 20 20.0%']);
  });

  test('inverts, and filters by language and VM state', async () => {
    const reader = await openProfile(PROFILE);
    await reader.button('Inverted');
    expect((await reader.rows()).slice(1, 3)).toEqual([
      '[trace] app.lua:10 | memcpy | [gc]',
      'app.lua:9 | flush | string.rep | app.lua:1',
    ]);
    await reader.button('Top down');
    await reader.button('Lua');
    expect((await reader.rows())[1]).toBe('app.lua:1 | [no Lua frames]');
    await reader.button('Native');
    expect(await reader.rows()).toEqual(['all', 'main', 'flush | memcpy', 'memcpy']);
    await reader.button('All frames');
    await reader.page.getByLabel('VM state').selectOption('GC');
    expect(await reader.rows()).toEqual(['all', 'main', 'app.lua:1', '[gc]']);
    expect(await reader.text('.summary')).toContain('20');
  });

  test('keeps the zoom when frames are taken out', async () => {
    const reader = await openProfile(PROFILE);
    await reader.click('app.lua:9');
    await reader.button('Lua');
    expect(await reader.crumbs()).toEqual(['all', 'app.lua:1', 'app.lua:9']);
  });

  test('sorts the table, and gives callers and callees', async () => {
    const reader = await openProfile(PROFILE);
    const first = async () => (await reader.table('Functions'))[0];
    expect(await first()).toBe('app.lua:9 40 40.0% 50 50.0%');
    await reader.button('Total');
    expect(await first()).toBe('main 0 0.0% 100 100.0%');
    await reader.button('Total');
    expect(await first()).toBe('string.rep 0 0.0% 10 10.0%');
    await reader.button('Function');
    expect(await first()).toMatch(/^\[gc\]/);

    await reader.page.getByRole('row', { name: 'memcpy' }).click();
    expect(await reader.table('Callers')).toEqual(['flush 30 30.0%', 'string.rep 10 10.0%']);
    await reader.page.getByRole('grid', { name: 'Callers' }).getByText('flush').click();
    expect(await reader.table('Callers')).toEqual(['main 30 30.0%']);
    expect(await reader.table('Callees')).toEqual(['memcpy 30 30.0%']);
  });

  test('counts recursion once among callers and callees', async () => {
    const reader = await openProfile(textProfile('a;b;a;b;a;b 6', 'a 4'));
    await reader.click('a');
    expect(await reader.table('Callees')).toEqual(['b 6 60.0%']);
    expect(await reader.table('Callers')).toEqual(['b 6 60.0%']);
  });

  test('accounts for the samples that have no caller', async () => {
    const reader = await openProfile(
      textProfile('main;a.lua:1 1', 'a.lua:1;[trace] a.lua:2 3 TRACE'),
    );
    expect((await reader.tooltip('a.lua:1')).slice(-2)).toEqual([
      'All its boxes',
      '4 samples, 100.0%',
    ]);
    await reader.click('a.lua:1');
    expect(await reader.table('Callers')).toEqual(['main 1 25.0%']);
    expect(await reader.text('.details')).toContain('With no recorded caller: 3 samples, 75.0%');
  });

  test('opens up boxes that are too narrow to draw', async () => {
    const slivers = Array.from({ length: 50 }, (_, index) => `small;f${index} 1`);
    const reader = await openProfile(textProfile('big 1950', ...slivers));
    const canvas = reader.page.locator('canvas');
    const position = { x: (await canvas.boundingBox()).width - 8, y: 45 };
    await canvas.hover({ position });
    expect(await reader.text('.tooltip')).toBe('50 frames, too narrow to draw');
    await canvas.click({ position });
    expect(await reader.crumbs()).toEqual(['all', 'small']);
  });

  test('works from the keyboard', async () => {
    const reader = await openProfile(PROFILE);
    await reader.press('ArrowDown', 'ArrowDown', 'ArrowRight');
    expect(await reader.text('[aria-live]')).toContain('flush (30 samples, 30.0%)');
    await reader.press('Enter');
    expect(await reader.crumbs()).toEqual(['all', 'main', 'flush']);
    await reader.press('Backspace');
    expect(await reader.crumbs()).toEqual(['all', 'main']);
    await reader.press('0', '/', 'f', 'l', 'Enter');
    expect(await reader.text('output')).toBe('30 samples, 30.0%');
    await reader.press('Escape', 'Escape');
    expect(await reader.url()).toMatch(/html#?$/);

    await reader.page.getByRole('button', { name: 'Total' }).focus();
    await reader.press('Tab', 'ArrowDown', 'Enter');
    expect(await reader.text('.details .card-name')).toBe('[trace] app.lua:10');
    await reader.press('i', 'f', 's', 't', '?');
    expect(await reader.url()).toMatch(/direction=inverted&frames=lua&state=FFUNC&.*table=hidden/);
    expect(await reader.text('dialog')).toContain('Zoom out a step');
  });

  test('keeps the view in the URL', async () => {
    const first = await openProfile(PROFILE);
    await first.press('f', 'i', 'd');
    await first.click('string.rep');
    await first.button('Total');
    await first.page.getByRole('searchbox').fill('app & co');
    const second = await openUrl(await first.url());
    expect(await second.labels()).toEqual(await first.labels());
    expect(await second.text('body')).toBe(await first.text('body'));
    expect(await second.page.getByRole('searchbox').inputValue()).toBe('app & co');
  });

  test('passes over what is wrong in a URL', async () => {
    const hash = '#metric=peak_space&state=ASM&frames=x&zoom=NaN_%&function=no&__proto__=1';
    expect(await (await openProfile(PROFILE, { hash })).rows()).toEqual(TOP_DOWN);
  });

  test("follows the system's theme until told otherwise", async () => {
    const reader = await openProfile(PROFILE, { context: { colorScheme: 'dark' } });
    const paper = () => reader.page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect((await reader.label('main')).colour).toBe(SWATCHES.native.dark);
    expect(await paper()).toBe('rgb(22, 24, 29)');
    await reader.button('Light or dark (d)');
    expect((await reader.label('main')).colour).toBe(SWATCHES.native.light);
    expect(await paper()).toBe('rgb(255, 255, 255)');
  });

  test('shows a stack 30,000 deep on a canvas no larger than the window', async () => {
    const names = Array.from({ length: 30_000 }, (_, depth) => `f${depth}`);
    const reader = await openProfile(textProfile(`${names.join(';')} 1`));
    const size = await reader.page
      .locator('canvas')
      .evaluate(({ width, height }) => [width, height]);
    expect(size[0] <= 1400 && size[1] <= 900).toBe(true);
    await reader.page.locator('.flames').evaluate((pane) => pane.scrollTo(0, pane.scrollHeight));
    await reader.click('f29999');
    expect(await reader.table('Callers')).toEqual(['f29998 1 100.0%']);
    expect((await (await openUrl(await reader.url())).rows()).at(-1)).toBe('f29999');
    await reader.press('Escape', 'i');
    expect((await reader.rows()).slice(0, 3)).toEqual(['all', 'f29999', 'f29998']);
  });

  test('adds rows to a long table as it scrolls', async () => {
    const lines = Array.from({ length: 150 }, (_, index) => `f${index} ${index + 1}`);
    const reader = await openProfile(textProfile(...lines));
    expect((await reader.table('Functions')).length).toBeLessThan(150);
    await reader.page.waitForFunction(() => {
      const pane = document.querySelector('.functions');
      pane.scrollTo(0, 1e6);
      return pane.querySelector('td[title="f0"]');
    });
    await reader.page.getByRole('row', { name: /^f0 / }).waitFor();
    expect(await reader.table('Functions')).toHaveLength(150);
  });

  test('shows what grew, shrank, appeared, vanished, and stayed within noise', async () => {
    const baseline = textProfile('a;up 100', 'b;down 500', 'old 200', 'same 200');
    const profile = textProfile('a;up 1000', 'b;down 200', 'new 380', 'same 420');
    const reader = await openProfile(profile, { baseline });
    const changes = {
      a: 'grew-beneath',
      up: 'grew-much',
      b: 'shrank-beneath',
      down: 'shrank-much',
      new: 'appeared',
      old: 'vanished',
      same: 'steady',
    };
    for (const [name, change] of Object.entries(changes)) {
      expect([name, (await reader.label(name)).colour]).toEqual([name, SWATCHES[change].light]);
    }
    expect(await reader.tooltip('same')).toContain('20.0% → 21.0% (+1.0 pt, within noise)');
    expect((await reader.table('Functions'))[0]).toBe('up +40.0 pt +40.0 pt');
    await reader.press('i');
    await reader.click('old');
    expect((await reader.label('old')).figure).toBe('gone, −20.0 pt');

    const amounts = await openProfile(profile, { baseline, absolute: true });
    expect((await amounts.label('same')).figure).toBe('+220');
  });

  test('compares with an empty side', async () => {
    for (const [baseline, profile, figure] of [
      [textProfile(), PROFILE, 'new, +100.0 pt'],
      [PROFILE, textProfile(), 'gone, −100.0 pt'],
    ]) {
      const reader = await openProfile(profile, { baseline, hash: '#state=GC' });
      expect((await reader.label('main')).figure).toBe(figure);
      await reader.click('main');
      expect(await reader.text('body')).not.toMatch(/NaN|Infinity/);
    }
  });
});
