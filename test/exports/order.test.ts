import { join } from 'node:path';
import { filterProfile, topFunctions } from '@ljprof/profile';
import { readProfile, writeProfile } from '../../packages/node/src/library';
import { output, run } from '../support/command';
import { dumpPath, scratchFolder } from '../support/files';
import { busy, timedProfile } from '../support/timed-profile';
import { describeWith } from '../support/tools';
import { CHROME_TOOLS, openInDevTools } from './readers/chrome';
import { FIREFOX_TOOLS, withFirefox } from './readers/firefox';
import { pprof, PPROF_TOOLS } from './readers/pprof';
import { schemaErrors, SPEEDSCOPE_TOOLS, speedscopeReader } from './readers/speedscope';
import { sumByName } from './readers/support';

const folder = scratchFolder();
const BURST = dumpPath('tarantool/cpu-burst');
const SPIN = 'desk/faults.lua:70';
/** The workload's own record of when `spin` ran, in percent of the samples. */
const SPIN_STRETCH = [53.9, 68.9];
const BURST_MS = 3714 * 4;
const recording = timedProfile(
  [...busy('main;late', 3000, 3400, 'one'), ...busy('main;early', 1000, 1200, 'two')],
  5000,
);

function exportedBurst(format) {
  const file = join(folder, `burst.${format}`);
  output(['export', BURST, '--to', format, '--interval=4', '-o', file]);
  return file;
}

async function exportedRecording(format) {
  const file = join(folder, `recording.${format}`);
  await writeProfile(recording, file, { format });
  return file;
}

/** From the start of a function's first box to the end of its last. */
function stretchOf(boxes, isWanted) {
  const own = boxes.filter(([name]) => name && isWanted(name));
  return [own[0][1], own.at(-1)[2]];
}

function expectSpin(stretch) {
  const errors = stretch.map((time, end) => Math.abs((100 * time) / BURST_MS - SPIN_STRETCH[end]));
  expect(Math.max(...errors)).toBeLessThan(0.1);
}

describeWith(SPEEDSCOPE_TOOLS, "speedscope's time order", () => {
  const read = speedscopeReader();
  async function boxesOf(file) {
    expect(await schemaErrors(file)).toEqual([]);
    let time = 0;
    const { spans } = await read(file);
    return spans.filter(([, span]) => span > 0).map(([name, span]) => [name, time, (time += span)]);
  }

  test('has a burst where it happened', async () => {
    const isInSpin = (name) => /^(\[trace\] )?desk\/faults.lua:7[0-7]$/.test(name);
    expectSpin(stretchOf(await boxesOf(exportedBurst('speedscope')), isInSpin));
  });

  test("follows a recording's clock", async () => {
    expect((await boxesOf(await exportedRecording('speedscope'))).filter(([name]) => name)).toEqual(
      [
        ['early', 1000, 1200],
        ['late', 3000, 3400],
      ],
    );
  });
});

describeWith(CHROME_TOOLS, "DevTools' flame chart", () => {
  const stretchIn = async (file, wanted) =>
    stretchOf((await openInDevTools(file)).boxes, (name) => name === wanted).map((us) => us / 1000);

  test('has a burst where it happened', async () => {
    expectSpin(await stretchIn(exportedBurst('chrome'), SPIN));
  });

  test("follows a recording's clock", async () => {
    expect(await stretchIn(await exportedRecording('chrome'), 'late')).toEqual([3000, 3400]);
  });
});

describeWith(FIREFOX_TOOLS, "the Firefox Profiler's zoom", () => {
  const selfIn = (file, range) =>
    withFirefox(file, async (query) => {
      await query('zoom', 'push', range);
      const { functions } = await query('thread', 'functions', '--limit', '0');
      return sumByName(functions.map(({ name, selfSamples }) => [name, selfSamples]));
    });

  test('selects what --range does', async () => {
    const part = filterProfile(await readProfile(BURST), { range: '50%..60%' });
    expect(await selfIn(exportedBurst('firefox'), '50%,60%')).toEqual(
      sumByName(topFunctions(part).map(({ frame, self }) => [frame.name, self])),
    );
  });

  test("follows a recording's clock", async () => {
    const seen = await selfIn(await exportedRecording('firefox'), '2.5,3.1');
    expect(seen).toEqual(new Map([['late', 25]]));
  });
});

describeWith(PPROF_TOOLS, 'go tool pprof', () => {
  test("has a recording's time, duration and labels", async () => {
    const top = await pprof(await exportedRecording('pprof'), '-top', '-tagfocus=instance=two');
    expect(top).toMatch(/^Time: .*2026/m);
    expect(top).toContain('Duration: 5s, Total samples = 600ms (12.00%)');
    expect(top).toMatch(/200ms .* early$/m);
    expect(top).not.toContain('late');
  });
});

test('the command says when samples are sorted by stack', () => {
  const { stderr } = run(['export', BURST, dumpPath('luajit/cpu-jit'), '--to', 'chrome']);
  expect(stderr).toMatch(/share no clock has no time axis, so the samples are sorted by stack/);
});
