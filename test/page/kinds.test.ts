import { formatBytes, formatCount } from '@ljprof/base';
import { output } from '../support/command';
import { testData } from '../support/files';
import { describeWith } from '../support/tools';
import { useBrowser } from './browser';

const recording = (name) => testData('recordings', `v2-${name}.ljprof`);
const reportOf = (name, ...args) =>
  JSON.parse(output(['report', recording(name), '--json', ...args]));

describeWith(['chromium'], 'each kind of recording', () => {
  const { openIn, openCommand } = useBrowser();

  describe.each(['flamegraph', 'viewer'])('in the page of ljprof %s', (command) => {
    test('requests, C functions and threads are those of the report', async () => {
      const { requests, cFunctions } = reportOf('cpu');
      const reader = await openIn(command, recording('cpu'));
      expect(await reader.text('.headline')).toContain(cFunctions[0].name);
      expect(await reader.text('.headline')).toContain(`${cFunctions[0].self} samples`);
      expect(await reader.text('.facts')).toMatch(/Threads.* busy/);
      await reader.page.getByLabel('Group by').selectOption('request');
      expect((await reader.table('Groups')).map((row) => row.replace(/ \S+%$/, ''))).toEqual(
        requests.map(({ name, samples }) => `${name} ${formatCount(samples)}`),
      );
      await reader.page.getByRole('searchbox').fill('box.execute ');
      expect(await reader.table('Groups')).toEqual([expect.stringMatching(/^\[call\] revenue /)]);
    });

    test('waits lead to their line, and still fibers are listed', async () => {
      const reader = await openIn(command, recording('wall'));
      await reader.page.locator('.headline').click();
      expect(await reader.text('.source')).toMatch(/21\.0 s\s*87\.0%\s+12\s+lock:put/);
      await reader.page.getByText('Still fibers').click();
      expect(await reader.text('.facts')).toMatch(/200\s+lua: channel:get in idle_worker/);
    });

    test('a stall is named, and selecting it undoes what would hide it', async () => {
      const [longest] = reportOf('stalls').stalls;
      const reader = await openIn(command, recording('stalls'));
      await reader.press('ArrowDown', 'Enter', 's');
      await reader.page.locator('.stall-link').click();
      expect(await reader.text('.stall-link')).toContain(`${formatCount(longest.milliseconds)} ms`);
      expect(await reader.url()).toMatch(new RegExp(`#range=${longest.range}$`));
      expect(await reader.rows()).toContain('stalls.report (stalls.lua:12)');
    });

    test('what stops the compiler is listed, and marked in the source', async () => {
      const reader = await openIn(command, recording('jit'));
      expect(await reader.text('.facts')).toMatch(/1 hot function[^]*flushed 4 times/);
      await reader.page.getByRole('gridcell', { name: 'total (not_compiled.lua:4)' }).click();
      expect(await reader.text('.details')).toMatch(/Interpreted\s+10 samples[^]*makes a closure/);
      expect(await reader.text('.source')).toMatch(/closure/i);
    });

    test("a heap snapshot has the report's holders, and boxes that can be told apart", async () => {
      const { holders } = reportOf('heap');
      const reader = await openIn(command, recording('heap'));
      const rows = await reader.table('Holders');
      holders.forEach(({ bytes, holds }, at) => {
        expect(rows[at]).toContain(formatBytes(bytes));
        expect(rows[at]).toContain(holds ?? '');
      });
      expect((await reader.rows()).join(' | ')).toContain('.queue');
      await reader.page.locator('.headline').click();
      expect(await reader.text('.details')).toContain(holders[0].holds);
      expect(await reader.text('.facts')).toContain('the walk reached');
    });
  });

  test('the switches for fibers and lines give what the options give', async () => {
    const switched = await openIn('flamegraph', recording('stalls'));
    await switched.click('stalls.tidy (stalls.lua:16)');
    await switched.page.getByLabel('Group by').selectOption('fiber');
    await switched.button('Lines');
    expect(await switched.text('.details')).toContain('With Lines on');
    await switched.press('Escape');
    const written = await openCommand([
      'flamegraph',
      recording('stalls'),
      '--by',
      'fiber',
      '--lines',
    ]);
    expect(await switched.labels()).toEqual(await written.labels());
    for (const name of ['Groups', 'Functions'])
      expect(await switched.table(name)).toEqual(await written.table(name));
    expect((await switched.table('Groups')).length).toBeGreaterThan(1);
  });
});
