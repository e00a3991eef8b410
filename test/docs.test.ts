// Runs the commands and code of the manual and the examples, where ljprof is installed.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import luaparse from 'luaparse';
import { ROOT } from './support/files';
import { blocksOf, EXAMPLE_OUTPUTS, manualFolder } from './support/manual';

const { execute, runBlock } = manualFolder();
const { scripts } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const PAGES = [
  'README.md',
  'test-data/README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((file) => file.endsWith('.md'))
    .map((file) => `docs/${file}`),
];
const textOf = (page) => readFileSync(join(ROOT, page), 'utf8');

test.each(PAGES.flatMap(blocksOf))('$page: $start', async ({ language, code, shown }) => {
  if (language === 'lua') {
    expect(luaparse.parse(code).body.length).toBeGreaterThan(0);
  } else if (code.startsWith('npm ')) {
    // .ci/run runs the README's own two, and the benchmark is too slow for a test.
    for (const [, script] of code.matchAll(/^npm (?:run )?(\S+)/gm))
      expect(scripts).toHaveProperty(script);
  } else {
    const printed = await runBlock({ language, code });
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

test.each(PAGES.filter((page) => page.startsWith('docs/')))(
  '%s links to nothing that the package lacks',
  (page) => expect(textOf(page).match(/\]\(\.\.\/.*?\)/g)).toBeNull(),
);

describe('examples', () => {
  test.each(readdirSync(join(ROOT, 'examples')).filter((file) => file.endsWith('js')))(
    '%s',
    async (file) => {
      expect(await execute('node', join(ROOT, 'examples', file))).toMatch(EXAMPLE_OUTPUTS[file]);
    },
  );
});
