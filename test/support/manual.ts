// A folder where ljprof is installed, with the files that the manual's examples name.
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { commandPath } from './command';
import { dumpBytes, ROOT, scratchFolder, testData } from './files';
import { startPyroscope } from './pyroscope';

const DUMPS = {
  'cpu.bin': 'tarantool/cpu-shop',
  'mem.bin': 'tarantool/mem-leak',
  'before.bin': 'tarantool/cpu-before',
  'after.bin': 'tarantool/cpu-after',
  'burst.bin': 'tarantool/cpu-burst',
  'mixed.bin': 'tarantool/mem-leaks-mixed',
  'sandwich.bin': 'luajit/cpu-sandwich',
  'dumps/a.bin': 'tarantool/cpu-shop',
  'dumps/b.bin': 'tarantool/cpu-before',
};

/** What each program in `examples/` prints. */
export const EXAMPLE_OUTPUTS = {
  'ci-gate.mjs': /shop\/pricing\.lua:6/,
  'cluster-flamegraph.mjs': /\.html/,
  'count-traces.mjs': /^163 trace 70 at shop\/pricing\.lua:8\n/,
  'flamegraph.mjs': /^Wrote flamegraph\.html\n$/,
  'hottest.cjs': /^\d+ shop\/orders\.lua:29\n/,
  'push-chunks.mjs': /^sysprof: 2479 events, 0 warnings\n$/,
};

export function manualFolder() {
  const cwd = scratchFolder();
  const { bin } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  let pyroscope;
  beforeAll(async () => {
    for (const folder of ['bin', 'dumps', 'node_modules']) mkdirSync(join(cwd, folder));
    for (const name of Object.keys(bin)) symlinkSync(commandPath(name), join(cwd, 'bin', name));
    symlinkSync(ROOT, join(cwd, 'node_modules', 'ljprof'));
    for (const [file, name] of Object.entries(DUMPS))
      writeFileSync(join(cwd, file), dumpBytes(name));
    cpSync(testData('recordings', 'v1-cpu.ljprof'), join(cwd, 'app.ljprof'));
    for (const name of ['wall', 'stalls', 'heap', 'jit'])
      cpSync(testData('recordings', `v2-${name}.ljprof`), join(cwd, `${name}.ljprof`));
    cpSync(testData('workloads', 'luajit', 'native.so'), join(cwd, 'native.so'));
    cpSync(testData('workloads', 'tarantool'), join(cwd, 'src'), { recursive: true });
    pyroscope = await startPyroscope();
  });
  afterAll(() => pyroscope.close());

  async function execute(program, ...args) {
    const PATH = [join(cwd, 'bin'), dirname(process.execPath), process.env.PATH].join(delimiter);
    const env = { ...process.env, PATH, PYROSCOPE_URL: pyroscope.url };
    return (await promisify(execFile)(program, args, { cwd, env })).stdout;
  }
  const runBlock = ({ language, code }) =>
    language === 'sh'
      ? execute('bash', '-ec', code)
      : execute('node', '--input-type=module', '-e', code);
  return { execute, runBlock };
}

/** Each block of code, with the `text` block that directly follows it, which is its output. */
export function blocksOf(page) {
  const blocks = readFileSync(join(ROOT, page), 'utf8').matchAll(
    /^```(sh|js|lua)\n([^]*?)^```\n(?:\n```text\n([^]*?)^```$)?/gm,
  );
  return [...blocks].map(([, language, code, shown = '']) => ({
    page,
    language,
    code,
    shown,
    start: code.split('\n', 1)[0],
  }));
}
