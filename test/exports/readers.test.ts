import { join } from 'node:path';
import { readProfile } from '../../packages/node/src/library';
import { buildCallTree } from '@ljprof/profile';
import { functionTotals } from '../../packages/profile/src/analysis/tree/call-tree';
import { output } from '../support/command';
import { dumpPath, expectedOf, scratchFolder, testData } from '../support/files';
import { describeWith } from '../support/tools';
import { CHROME_TOOLS, readChrome } from './readers/chrome';
import { FIREFOX_TOOLS, readFirefox, withFirefox } from './readers/firefox';
import { drawnBoxes, FLAMEGRAPH_PL_TOOLS } from './readers/flamegraph-pl';
import { pprof, PPROF_TOOLS, readPprof } from './readers/pprof';
import { schemaErrors, SPEEDSCOPE_TOOLS, speedscopeReader } from './readers/speedscope';
import { sumByName } from './readers/support';

const folder = scratchFolder();
const SHOP = 'tarantool/cpu-shop';
const LEAK = 'tarantool/mem-leak';
const NAMES = ['luajit/cpu-names', 'luajit/mem-names'];
const DUMPS = [SHOP, LEAK, ...NAMES, 'luajit/cpu-deep', 'luajit/cpu-empty'];
const INTERVAL = 4;
const SHOP_SOURCE = ['--source-root', testData('workloads/tarantool')];

let count = 0;
function written(command, dump, ...flags) {
  const file = join(folder, `profile-${count++}`);
  output([command, dumpPath(dump), '-o', file, ...flags]);
  return file;
}
const exported = (format, dump, ...flags) =>
  written('export', dump, '--to', format, `--interval=${INTERVAL}`, ...flags);

const trees = new Map();
async function treeOf(dump, metric?) {
  const key = `${dump} ${metric}`;
  if (!trees.has(key)) trees.set(key, buildCallTree(await readProfile(dumpPath(dump)), metric));
  return trees.get(key);
}

const sum = (values) => [...values.values()].reduce((total, value) => total + value, 0);
const inFolded = (name) => name.replaceAll(';', '\\x3B');

/**
 * A reader must see every function under its name and with its self value, and so the hottest too.
 * `perSample` is what it makes of one CPU sample.
 */
async function expectSame(seen, dump, { perSample = 1, metric = undefined, spell = String } = {}) {
  const { samples, allocatedBytes } = expectedOf(dump);
  const scale = samples === undefined ? 1 : perSample;
  const totals = functionTotals(await treeOf(dump, metric));
  expect(seen).toEqual(
    sumByName(totals.map(({ frame, self }) => [spell(frame.name), self * scale])),
  );
  if (!metric) expect(sum(seen)).toBe((samples ?? allocatedBytes) * scale);
}

describeWith(PPROF_TOOLS, 'go tool pprof', () => {
  test.each(DUMPS)('opens %s', async (dump) => {
    await expectSame(await readPprof(exported('pprof', dump)), dump, { perSample: INTERVAL });
  });

  test('has each sample type of memory', async () => {
    const file = exported('pprof', LEAK, '--metric=survived_space');
    await expectSame(await readPprof(file), LEAK, { metric: 'survived_space' });
    for (const metric of ['alloc_objects', 'inuse_objects', 'inuse_space']) {
      await expectSame(await readPprof(file, `-sample_index=${metric}`), LEAK, { metric });
    }
  });

  test('lists Lua source by file and line', async () => {
    const file = exported('pprof', LEAK, ...SHOP_SOURCE);
    const listing = await pprof(file, '-list=pricing.lua:26', `-source_path=${SHOP_SOURCE[1]}`);
    expect(listing).toMatch(/^ +1\.63MB +1\.63MB +26:\s+\S/m);
  });

  test('says that a dump was cut', async () => {
    expect(await pprof(exported('pprof', 'tarantool/cpu-killed'), '-comments')).toMatch(/\bcut\b/);
  });

  test('sees inlined functions as such', async () => {
    const binary = testData('workloads/luajit/native.so');
    const file = exported('pprof', 'luajit/cpu-sandwich', '--binary', binary);
    expect(await pprof(file, '-top')).toMatch(/ ledger::digest \(inline\)$/m);
  });

  test.each([
    [['--focus=pricing'], ['-focus=pricing']],
    [['--ignore=^lj_gc|box'], ['-ignore=^lj_gc|box']],
    [
      ['--focus=orders\\.lua$', '--ignore=(?i)TUPLE', '--hide=^l'],
      ['-focus=orders\\.lua$', '-ignore=(?i)TUPLE', '-hide=^l'],
    ],
    [['--state=gc,trace'], ['-tagfocus=vm_state=^(GC|TRACE)$']],
  ])('filters as ljprof does with %j', async (ours, theirs) => {
    const filtered = await readPprof(exported('pprof', SHOP, ...ours));
    // pprof drops a sample whose every frame is hidden.
    filtered.delete('[hidden]');
    expect(filtered.size).toBeGreaterThan(1);
    expect(filtered).toEqual(await readPprof(exported('pprof', SHOP), ...theirs));
  });
});

describeWith(SPEEDSCOPE_TOOLS, 'speedscope', () => {
  const read = speedscopeReader();

  test.each(DUMPS)('opens %s', async (dump) => {
    const file = exported('speedscope', dump);
    expect(await schemaErrors(file)).toEqual([]);
    await expectSame((await read(file)).values, dump, { perSample: INTERVAL });
  });

  test.each([SHOP, ...NAMES])('opens the folded text of %s', async (dump) => {
    await expectSame((await read(written('folded', dump))).values, dump, { spell: inFolded });
  });
});

describeWith(FIREFOX_TOOLS, 'the Firefox Profiler', () => {
  test.each(DUMPS)('opens %s', async (dump) => {
    await expectSame(await readFirefox(exported('firefox', dump)), dump);
  });

  test('has the categories and the length of the recording', async () => {
    const { categoryBreakdown, context } = await withFirefox(exported('firefox', SHOP), (query) =>
      query('thread', 'samples'),
    );
    const seen = sumByName(
      categoryBreakdown.categories.map(({ name, samples }) => [name, samples]),
    );
    const { vmstate, samples } = expectedOf(SHOP);
    expect([...seen.keys()].sort()).toEqual(['GC', 'JIT', 'Lua', 'Native', 'Other']);
    expect([seen.get('GC'), seen.get('JIT')]).toEqual([vmstate.GC, vmstate.TRACE + vmstate.RECORD]);
    expect(context.rootRange).toEqual({ start: 0, end: samples * INTERVAL });
  });

  test('shows the Lua source that was read', async () => {
    const annotated = await withFirefox(
      exported('firefox', SHOP, ...SHOP_SOURCE),
      async (query, symbolServer) => {
        const { functions } = await query('thread', 'functions', '--search', 'risk_score');
        return query(
          'function',
          'annotate',
          functions[0].functionHandle,
          '--symbol-server',
          symbolServer,
        );
      },
    );
    expect(JSON.stringify(annotated)).toContain('function M.risk_score(');
  });
});

describeWith(CHROME_TOOLS, "Chrome's trace engine", () => {
  test.each(DUMPS)('opens %s', async (dump) => {
    await expectSame(await readChrome(exported('chrome', dump)), dump, {
      perSample: INTERVAL * 1000,
    });
  });

  test('takes a block for a microsecond', async () => {
    const metric = 'inuse_objects';
    await expectSame(await readChrome(exported('chrome', LEAK, '--metric', metric)), LEAK, {
      metric,
    });
  });
});

describeWith(FLAMEGRAPH_PL_TOOLS, 'flamegraph.pl', () => {
  test.each([SHOP, LEAK, ...NAMES])('draws every function of %s at its width', async (dump) => {
    const tree = await treeOf(dump);
    // The script itself turns angle brackets into round ones.
    const spell = (name) => inFolded(name).replaceAll('<', '(').replaceAll('>', ')');
    const nodes = Array.from(tree.total, (total, node) => [
      spell(tree.functions[tree.function[node]].name),
      total,
    ]);
    const boxes = await drawnBoxes(written('folded', dump));
    expect(sumByName(boxes)).toEqual(sumByName([['all', tree.sum], ...nodes]));
  });
});
