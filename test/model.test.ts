// A profile with every optional column goes through each transform, and every output must agree on it.
import { readFileSync, writeFileSync, mkdirSync, copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import {
  AMOUNT_COLUMNS,
  amountsOf,
  estimateCallers,
  labelNames,
  ProfileMerger,
  renameFiles,
  shortenStacks,
  totalOf,
  valuesOf,
} from '@ljprof/profile';
import { noticesOf, pageDataOf, unpackProfile } from '@ljprof/views';
import {
  filterProfile,
  findLeaks,
  formatProfile,
  readProfile,
  readProfiles,
} from '../packages/node/src/library';
import { output, run } from './support/command';
import { dumpPath, scratchFolder, testData } from './support/files';

const [SHOP, LEAK, KILLED] = ['shop', 'leak', 'killed'].map((name) =>
  dumpPath(`tarantool/mem-${name}`),
);
const throughPage = (profile) =>
  unpackProfile(JSON.parse(JSON.stringify(pageDataOf(profile, {}).profile)));

const TRANSFORMS = {
  focus: (profile) => filterProfile(profile, { focus: '.' }),
  hide: (profile) => filterProfile(profile, { hide: 'serve|json' }),
  frames: (profile) => filterProfile(profile, { frames: 'lua' }),
  range: (profile) => filterProfile(profile, { range: '0%..100%' }),
  recursion: (profile) => filterProfile(profile, { collapseRecursion: true }),
  root: (profile) => filterProfile(profile, { by: 'instance' }),
  shorten: (profile) => shortenStacks(profile, 3),
  rename: (profile) => renameFiles(profile, (file) => `x/${file}`),
  estimate: estimateCallers,
  merge: (profile) => new ProfileMerger(profile).finish(),
  page: throughPage,
};

/** How much of the profile each value of each column has. */
function columnsOf(profile) {
  const values = valuesOf(profile);
  const columns = {};
  for (const name of labelNames(profile.rows))
    profile.rows[name]?.forEach((label, row) => {
      const key = `${name} ${label === 'estimated' ? 'unknown' : label}`;
      if (values[row] > 0) columns[key] = (columns[key] ?? 0) + values[row];
    });
  for (const name of AMOUNT_COLUMNS) columns[name] = profile.rows[name]?.reduce((a, b) => a + b);
  for (const metric of Object.keys(profile.values)) {
    columns[metric] = totalOf(profile, metric);
    columns[`order of ${metric}`] =
      profile.order && amountsOf(profile.order, metric).reduce((a, b) => a + b);
  }
  const { interval, startTime, duration, inputs } = profile;
  return {
    ...columns,
    interval,
    startTime,
    duration,
    inputs,
    recordings: profile.leaks?.recordings,
  };
}

describe('no transform forgets a column', () => {
  const profiles = {};
  beforeAll(async () => {
    for (const mode of ['cpu', 'native', 'memory'])
      profiles[mode] = await readProfile(testData('recordings', `v1-${mode}.ljprof`));
    for (const mode of ['wall', 'stalls'])
      profiles[mode] = await readProfile(testData('recordings', `v2-${mode}.ljprof`));
  });

  test('the recordings have every column between them', () => {
    const present = Object.values(profiles).flatMap(({ rows }) =>
      Object.keys(rows).filter((name) => rows[name]),
    );
    expect(new Set(present)).toEqual(
      new Set([
        'stack',
        'state',
        'callers',
        'line',
        'fiber',
        'request',
        'instance',
        ...AMOUNT_COLUMNS,
      ]),
    );
  });

  describe.each(['cpu', 'native', 'memory', 'wall', 'stalls'])('%s', (mode) => {
    test.each(Object.keys(TRANSFORMS))('%s', (name) => {
      // A sum keeps an order only on a clock.
      const hasOrder = name !== 'merge' || profiles[mode].order.axis === 'clock';
      const expected = hasOrder ? profiles[mode] : { ...profiles[mode], order: undefined };
      expect(columnsOf(TRANSFORMS[name](profiles[mode]))).toEqual(columnsOf(expected));
    });
  });
});

describe('every output gives the same verdict', () => {
  const wordsOf = (markup) =>
    markup
      .replace(/<[^>]*>/g, ' ')
      .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))
      .replace(/\s+/g, ' ');

  test.each([
    ['a short recording', [SHOP], {}, 'survived_space', /too short/],
    ['a merge of short ones', [SHOP, KILLED], {}, 'survived_space', /too short/],
    ['a merged peak', [SHOP, LEAK], {}, 'peak_space', /upper bound/],
    ['a filter', [LEAK], { focus: 'shop/audit' }, 'alloc_space', /Filtered by --focus shop\/audit/],
    ['unknown callers', [dumpPath('tarantool/cpu-shop')], {}, 'samples', /41\.5% .* lower bounds/],
    [
      'estimates',
      [dumpPath('tarantool/cpu-shop')],
      { callers: 'estimated' },
      'samples',
      /are estimated/,
    ],
  ])('%s', async (_, files, filters, metric, verdict) => {
    const profile = filterProfile(await readProfiles(files, { jobs: 1 }), filters);
    const notice = noticesOf(profile, { metric }).find((words) => verdict.test(words));
    const flags = Object.entries({ ...filters, metric }).flatMap(([name, value]) => [
      `--${name}`,
      value,
    ]);
    expect(notice).toBeDefined();
    expect(wordsOf(output(['report', ...files, ...flags]))).toContain(notice);
    expect(wordsOf(await text(formatProfile(profile, { format: 'svg', metric })))).toContain(
      notice,
    );
    expect(noticesOf(throughPage(profile), { metric })).toContain(notice);
    if (profile.kind === 'memory')
      expect(findLeaks(throughPage(profile))).toEqual(findLeaks(profile));
  });

  test('a sum of short recordings is not conclusive, whatever its metric', () => {
    const { conclusive } = JSON.parse(
      output(['report', SHOP, SHOP, '--metric', 'alloc_space', '--json']),
    );
    expect(conclusive).toBe(false);
  });

  const cwd = scratchFolder();

  test('a diff names the side that cannot tell, and does not call the leak gone', () => {
    const args = ['diff', LEAK, SHOP, '--metric', 'survived_space', '--absolute'];
    expect(run([...args, '--fail-above', '5', '--strict']).status).toBe(1);
    expect(output(args)).not.toContain('gone');
    output([...args, '-o', 'd.svg'], { cwd });
    expect(wordsOf(readFileSync(join(cwd, 'd.svg'), 'utf8'))).toMatch(/After: .*too short/);
  });

  test('a diff says that it is filtered, under its own title', () => {
    const args = ['diff', SHOP, LEAK, '--focus', 'shop', '--title', 'Release 42'];
    output([...args, '-o', 'd.svg'], { cwd });
    for (const shown of [output(args), readFileSync(join(cwd, 'd.svg'), 'utf8')])
      expect(shown).toMatch(/Release 42[^]*Filtered by --focus shop/);
  });

  test("a folder with one dump and a note gives the dump's own result", async () => {
    mkdirSync(join(cwd, 'folder'));
    copyFileSync(LEAK, join(cwd, 'folder', 'mem.bin.gz'));
    writeFileSync(join(cwd, 'folder', 'notes.txt'), 'Taken on Monday.\n');
    const profile = await readProfiles([join(cwd, 'folder')], { jobs: 1 });
    expect(profile.heap).toEqual((await readProfile(LEAK)).heap);
    expect(profile.warnings.map(({ code }) => code)).toEqual(['stray']);
  });
});
