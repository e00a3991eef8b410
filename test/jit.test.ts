// What the commands say of the compiler and the collector, from stored samples.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { JIT_SAMPLES } from '../fuzz/small-samples';
import { output, run } from './support/command';
import { dumpPath, scratchFolder, testData } from './support/files';

const STORED = testData('recordings', 'v2-jit.ljprof');
const folder = scratchFolder();
const reportOf = (...args) => JSON.parse(output(['report', '--json', ...args]));

function saved(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

test('a stored recording has its figures', () => {
  const { samples, vmstate, jit, collector } = reportOf(STORED);
  expect([samples, vmstate.GC]).toEqual([70, 19]);
  expect(jit).toMatchObject({
    on: true,
    flushes: 4,
    flushCauses: [{ cause: 'maxmcode', limit: 512, flushes: 4 }],
    blockers: [
      {
        name: 'total (not_compiled.lua:4)',
        at: 'not_compiled.lua:7',
        cause: 'closure',
        inferred: true,
        samples: 10,
      },
    ],
  });
  expect(jit.traceMakers[0]).toMatchObject({ traces: 11574, runBy: { at: 'not_compiled.lua:22' } });
  expect(collector).toMatchObject([
    {
      kind: 'allocation',
      samples: 19,
      lines: [{ at: 'not_compiled.lua:7' }, { at: 'not_compiled.lua:22', calls: 'loadstring' }],
    },
  ]);
});

test('the report gives the reason, the option and the line that allocates, and source marks the line', () => {
  const report = output(['report', STORED]).replace(/\s+/g, ' ');
  expect(report).toContain(
    'not_compiled.lua:7 makes a closure, which LuaJIT cannot compile (inferred).',
  );
  expect(report).toContain("`jit.opt.start('maxmcode=4096')` raises the limit");
  expect(report).toMatch(
    /small allocations: 27\.1%, with the lines .* make them total \(not_compiled\.lua:7\)/,
  );
  expect(report).not.toContain('record --memory');
  expect(output(['source', STORED]).match(/no JIT.*/g)).toEqual([
    expect.stringMatching(/makes a closure +7 /),
  ]);
});

test('each kind of line is read, and the collector has three kinds of work', () => {
  const { complete, jit, collector } = reportOf(saved('all.samples', JIT_SAMPLES));
  expect(complete).toBe(true);
  expect(jit.blockers.map(({ at, cause }) => `${cause} ${at}`)).toEqual([
    'closure app.lua:3',
    'abort app.lua:3',
  ]);
  expect(jit.flushes).toBe(2);
  expect(collector).toMatchObject([
    { kind: 'allocation', lines: [{ request: '[call] handle', at: 'app.lua:2' }], samples: 10 },
    { kind: 'explicit', at: 'app.lua:4', samples: 10 },
    { kind: 'finalizer', at: 'app.lua:1', samples: 10 },
  ]);
  expect(output(['report', join(folder, 'all.samples')])).toContain('flushed at least 2 times');
});

test("the collector's debt goes to the large allocations, and not to the code that pays it", () => {
  const withLines = (name, lines) =>
    saved(
      name,
      JIT_SAMPLES.replace(
        'blocker 1',
        `marker 9 [gc debt]\nmarker 10 [large allocation]\nsample 411 40 1 0 - G 0 9 5 1 2 8\n${lines}blocker 1`,
      ),
    );
  const seen = withLines(
    'seen.samples',
    'sample 412 3 1 0 - C 0 10 3 2\nsample 413 2 1 0 - C 0 10 2\n',
  );
  const { collector } = reportOf(seen);
  expect(collector.filter(({ kind }) => kind === 'large')).toMatchObject([
    { samples: 40, lines: [{ at: 'app.lua:3' }, { at: 'app.lua:4' }] },
  ]);
  expect(collector.find(({ kind }) => kind === 'allocation').samples).toBe(10);
  expect(output(['folded', seen])).not.toMatch(/debt|large/);
  expect(output(['report', withLines('unseen.samples', '')])).toMatch(/40 .* no sample shows who/);
});

test('a reason follows its file through a prefix, a sum and --lines, and goes with its samples', () => {
  const path = saved('deep.samples', JIT_SAMPLES.replace('@app.lua', '@/srv/shop/app.lua'));
  const first = (...args) => reportOf(...args).jit.blockers[0];
  expect(first(path, '--strip-prefix', '/srv/shop/')).toMatchObject({
    at: 'app.lua:3',
    samples: 10,
  });
  expect(first(STORED, '--lines')).toMatchObject({ at: 'not_compiled.lua:7' });
  expect(first(STORED, saved('other.samples', JIT_SAMPLES))).toMatchObject({ cause: 'closure' });
  expect(first(STORED, '--focus', 'checksum')).toBeUndefined();
});

test('a blocker of a frame that is not defined is damage, and a cause from a later release is shown as it is', () => {
  const damaged = saved('damaged.samples', JIT_SAMPLES.replace('blocker 1 3', 'blocker 1 99'));
  expect(run(['report', damaged]).stderr).toContain('1 damaged line');
  const later = saved('later.samples', JIT_SAMPLES.replace('closure', 'constructor'));
  expect(reportOf(later).jit.blockers[0].reason).toBe('is not compiled (constructor)');
});

test('the report says when the JIT is off', () => {
  const path = saved('off.samples', JIT_SAMPLES.replace('jit on', 'jit off'));
  expect(output(['report', path])).toContain('The JIT is off for the whole process');
});

test('a dump has no such findings', () => {
  const summary = reportOf(dumpPath('tarantool/cpu-shop'));
  expect([summary.jit, summary.collector]).toEqual([undefined, undefined]);
});
