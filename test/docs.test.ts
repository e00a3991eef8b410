// Runs the commands and code of the manual and the examples, where ljprof is installed.
import { execFile } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import luaparse from 'luaparse';
import { commandPath } from './support/command';
import { dumpBytes, ROOT, scratchFolder, testData } from './support/files';
import { startPyroscope } from './support/pyroscope';

const cwd = scratchFolder();
const { bin, scripts } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const PAGES = [
  'README.md',
  'test-data/README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((file) => file.endsWith('.md'))
    .map((file) => `docs/${file}`),
];
const textOf = (page) => readFileSync(join(ROOT, page), 'utf8');
let pyroscope;

beforeAll(async () => {
  for (const folder of ['bin', 'dumps', 'node_modules']) mkdirSync(join(cwd, folder));
  for (const name of Object.keys(bin)) symlinkSync(commandPath(name), join(cwd, 'bin', name));
  symlinkSync(ROOT, join(cwd, 'node_modules', 'ljprof'));
  const dumps = {
    'cpu.bin': 'tarantool/cpu-shop',
    'mem.bin': 'tarantool/mem-leak',
    'before.bin': 'tarantool/cpu-before',
    'after.bin': 'tarantool/cpu-after',
    'sandwich.bin': 'luajit/cpu-sandwich',
    'dumps/a.bin': 'tarantool/cpu-shop',
    'dumps/b.bin': 'tarantool/cpu-before',
  };
  for (const [file, name] of Object.entries(dumps)) writeFileSync(join(cwd, file), dumpBytes(name));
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

/** Each block of code, with the `text` block that directly follows it, which is its output. */
function blocksOf(page) {
  const blocks = textOf(page).matchAll(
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

test.each(PAGES.flatMap(blocksOf))('$page: $start', async ({ language, code, shown }) => {
  if (language === 'lua') {
    expect(luaparse.parse(code).body.length).toBeGreaterThan(0);
  } else if (code.startsWith('npm ')) {
    // .ci/run runs the README's own two, and the benchmark is too slow for a test.
    for (const [, script] of code.matchAll(/^npm (?:run )?(\S+)/gm))
      expect(scripts).toHaveProperty(script);
  } else {
    const printed = await (language === 'sh'
      ? execute('bash', '-ec', code)
      : execute('node', '--input-type=module', '-e', code));
    const lines = new Set(printed.split('\n').map((line) => line.trimEnd()));
    expect(shown.split('\n').filter((line) => line !== '' && !lines.has(line))).toEqual([]);
  }
});

test.each(PAGES)('the links of %s lead somewhere', (page) => {
  const anchorsOf = (path) =>
    [...readFileSync(path, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = [...textOf(page).matchAll(/\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)/g)].filter(
    ([, file, anchor]) => {
      const path = file ? join(ROOT, dirname(page), file) : join(ROOT, page);
      return !existsSync(path) || (anchor && !anchorsOf(path).includes(anchor));
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});

describe('examples', () => {
  const OUTPUTS = {
    'ci-gate.mjs': /shop\/pricing\.lua:6/,
    'cluster-flamegraph.mjs': /\.html/,
    'count-traces.mjs': /^163 trace 70 at shop\/pricing\.lua:8\n/,
    'flamegraph.mjs': /^Wrote flamegraph\.html\n$/,
    'hottest.cjs': /^\d+ shop\/orders\.lua:29\n/,
    'push-chunks.mjs': /^sysprof: 2479 events, 0 warnings\n$/,
  };
  test.each(readdirSync(join(ROOT, 'examples')).filter((file) => file.endsWith('js')))(
    '%s',
    async (file) => {
      expect(await execute('node', join(ROOT, 'examples', file))).toMatch(OUTPUTS[file]);
    },
  );
});
