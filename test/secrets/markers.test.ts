// A marker is planted in each place that may hold a secret, and every kind of file is searched for it.
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { FORMATS } from '@ljprof/node';
import {
  pushProfile,
  readProfile,
  recordProfile,
  writeProfile,
} from '../../packages/node/src/library';
import { useBrowser } from '../page/browser';
import { loopbackServers } from '../push/support';
import { output, run } from '../support/command';
import { encode, MEMPROF } from '../support/encoder';
import { scratchFolder, testData } from '../support/files';
import { recordingsIn } from '../support/recordings';
import { startRecord, useTarantool } from '../support/tarantool';
import { describeWith } from '../support/tools';

const cwd = scratchFolder();
const SOURCE_ROOT = testData('workloads', 'tarantool');
const LINES = readFileSync(join(SOURCE_ROOT, 'secrets.lua'), 'utf8').split('\n');
const lineOf = (text) => LINES.findIndex((line) => line.includes(text)) + 1;
const [FIRST_LINE, HOT_LINE] = [lineOf('function(rounds)'), lineOf('kept_rows[index]')];
const HANDLER = `routes[…] (secrets.lua:${FIRST_LINE})`;

function textOf(file) {
  const bytes = readFileSync(join(cwd, file));
  return (bytes[0] === 0x1f ? gunzipSync(bytes) : bytes).toString();
}

const markersIn = (text) => [...new Set(text.match(/\w*MARK(?:ER)?\b|203\.0\.113|:40112/g))];
const expectClean = (file) => expect([file, markersIn(textOf(file))]).toEqual([file, []]);

/** As 0.1.0 wrote them: with everything in them. */
function writeOldInputs() {
  const files = { 'secrets.lua': LINES };
  const { cpu, memory } = recordingsIn(cwd);
  const places = [['secrets.lua', FIRST_LINE, HOT_LINE, 20]];
  const chunk = 'f("EVALUATED_MARKER") -- EVALUATED_COMMENT_MARKER';
  const samples = `ljprof samples 1\nchunk 1 ${chunk}\nfunction 1 1 0\nfiber 1 http/203.0.113.7:40112
sample 10 1 10000 0 I 1 0 1 1\nend 20\n`;
  writeFileSync(join(cwd, 'old.txt'), samples);
  const symbols = [
    { type: 'lua', address: 0x1000, chunk: '@secrets.lua', line: FIRST_LINE },
    { type: 'lua', address: 0x2000, chunk, line: 0 },
  ];
  const events = [
    { lua: 0x1000, line: HOT_LINE },
    { lua: 0x2000, line: 1 },
  ].map((site, at) => ({ type: 'alloc', site, address: 64 << at, size: 64 }));
  writeFileSync(join(cwd, 'raw.bin'), encode(MEMPROF, symbols, events).bytes);
  return [
    cpu('old-cpu.ljprof', files, places),
    memory('old-memory.ljprof', files, places),
    'old.txt',
    'raw.bin',
  ];
}

const INPUTS = writeOldInputs();
const read = (input) => readProfile(join(cwd, input), { sourceRoots: [SOURCE_ROOT] });

describe('from an older recording, a dump or a source root', () => {
  const serve = loopbackServers();

  test.each(INPUTS)('no format or push of %s has a marker', async (input) => {
    const profile = await read(input);
    for (const format of Object.keys(FORMATS).filter(
      (each) => !['html', 'heapsnapshot'].includes(each),
    )) {
      await writeProfile(profile, join(cwd, format), { format });
      expectClean(format);
    }
    const server = await serve();
    await pushProfile(profile, { url: server.url, service: 'shop', time: Date.now() });
    expect(server.profiles).toHaveLength(1);
    expect(
      markersIn(
        JSON.stringify(server.profiles, (_, value) => (typeof value === 'bigint' ? 0 : value)),
      ),
    ).toEqual([]);
  });

  const dump = ['raw.bin', '--source-root', SOURCE_ROOT];
  test.each([
    [['flamegraph', 'old-cpu.ljprof', 'old.txt']],
    [['flamegraph', ...dump]],
    [['diff', 'old-memory.ljprof', ...dump]],
    [['export', '--to', 'firefox', ...dump]],
    [['source', ...dump]],
    [['events', '--symbols', 'raw.bin']],
  ])('%j writes code, and markers only with --full-source', (args) => {
    const file = /flamegraph|diff/.test(args[0]) ? 'out.html' : 'out.json';
    output([...args, '-o', file], { cwd });
    expectClean(file);
    expect(textOf(file)).toContain(args[0] === 'events' ? "f('...')" : 'kept_rows[index]');
    output([...args, '-o', file, '--full-source'], { cwd });
    expect(markersIn(textOf(file))).toContain(
      args[0] === 'events' ? 'EVALUATED_MARKER' : 'IN_FUNCTION_MARKER',
    );
  });

  test('the terminal shows source as it is, under the names that files have', () => {
    const listing = output(['source', ...dump], { cwd });
    expect(listing).toContain('IN_FUNCTION_MARKER');
    expect(listing).toContain(HANDLER);
    expect(listing).toMatch(/\[string "f\('...'\)" \w+\]/);
  });

  test('source asks for no source root where there is no Lua', () => {
    writeFileSync(join(cwd, 'idle.txt'), 'ljprof samples 1\nsample 10 1 10000 0 O\nend 20\n');
    expect(run(['source', 'idle.txt'], { cwd })).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('None of it is in a Lua function'),
    });
  });
});

describeWith(['chromium'], 'the page that opens files', () => {
  const { openCommand } = useBrowser();

  test('shows a file as it is, and saves no marker', async () => {
    const { page, button, text } = await openCommand(['viewer']);
    await page
      .getByLabel('Files to open')
      .setInputFiles(['old-cpu.ljprof', 'old.txt'].map((file) => join(cwd, file)));
    await page.locator('.headline').click();
    expect(await text('.source')).toContain('IN_FUNCTION_MARKER');
    const [download] = await Promise.all([page.waitForEvent('download'), button('Save')]);
    await download.saveAs(join(cwd, 'saved.html'));
    expectClean('saved.html');
    expect(textOf('saved.html')).toContain('kept_rows[index]');
  });
});

/** Debian's Tarantool has no memprof. */
const { TARANTOOL } = process.env;
const MODES = TARANTOOL ? ['cpu', 'memory'] : ['cpu'];

describeWith([TARANTOOL ?? 'tarantool'], 'from a server', () => {
  const start = useTarantool(TARANTOOL);

  async function record(mode, ...flags) {
    const server = await start('secrets.lua');
    const modeFlags = mode === 'cpu' ? ['--interval', '1'] : ['--memory', '--max-size', '8M'];
    writeFileSync(join(cwd, 'app.ljprof'), '', { mode: 0o644 });
    const args = [server.console, '--seconds', '1', '-o', 'app.ljprof', ...modeFlags, ...flags];
    expect(await startRecord(args, { cwd })).toMatchObject({ status: 0 });
    return textOf('app.ljprof');
  }

  async function expectCodeAndNames(file) {
    expectClean(file);
    expect(textOf(file).includes('evaluated_rows')).toBe(true);
    const { frames, warnings } = await readProfile(join(cwd, file));
    expect(warnings.filter(({ code }) => /source|damaged|cut/.test(code))).toEqual([]);
    const evaluated = frames.filter(({ source }) => source?.includes('evaluated_rows'));
    expect(new Set(evaluated.map((frame) => frame.file)).size).toBe(1);
    return frames;
  }

  test.each(MODES)('a %s recording has code and names, no marker, and one reader', async (mode) => {
    await record(mode);
    const frames = await expectCodeAndNames('app.ljprof');
    expect(frames.map(({ functionName }) => functionName)).toContain('routes[…]');
    expect(statSync(join(cwd, 'app.ljprof')).mode & 0o777).toBe(0o600);
    const listing = output(['source', 'app.ljprof', '--source-root', SOURCE_ROOT], { cwd });
    expect(listing).toContain('IN_FUNCTION_MARKER');
  });

  test.each(MODES)('a %s recording with --no-sources has no text', async (mode) => {
    const text = await record(mode, '--no-sources');
    expect(text.match(/kept_rows|evaluated_rows|MARKER/g)).toBeNull();
    expect(/=\[string [\da-f]{10}\]/.test(text)).toBe(true);
  });

  test.each(MODES)('a %s recording with fullSource has all but addresses', async (mode) => {
    const server = await start('secrets.lua');
    const limit = mode === 'cpu' ? { interval: 1 } : { maxSize: 8 << 20 };
    const options = { mode, seconds: 1, fullSource: true, output: join(cwd, 'full.ljprof') };
    await recordProfile(server.console, { ...options, ...limit });
    const text = textOf('full.ljprof');
    const kept = ['local p = "LATE_MARKER"', '-- COMMENT_MARKER', 'function cold()'];
    expect(kept.filter((part) => !text.includes(part))).toEqual([]);
    expect(text.match(/^fiber \d+ http\/\d.*/gm)).toBeNull();
  });

  test.each(MODES)("the agent's own %s file has no marker", async (mode) => {
    const server = await start('secrets.lua');
    output(['agent', '-o', 'ljprof.lua'], { cwd });
    await server.evaluate(`local agent = dofile('${cwd}/ljprof.lua')
      assert(agent.start{mode = '${mode}', path = '${cwd}/own.${mode}', interval = ${mode === 'cpu' ? 1 : 'nil'}})
      require('fiber').sleep(${mode === 'cpu' ? 1 : 0.2})
      assert(agent.stop())
      return true`);
    await expectCodeAndNames(`own.${mode}`);
  });
});
