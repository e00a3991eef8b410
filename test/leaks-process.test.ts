// What a recording notes of its process decides the verdict and the gate. The dumps are real, and the notes made up.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from './support/command';
import { dumpBytes, scratchFolder } from './support/files';
import { SimulatedVm } from './support/simulated-vm';
import { tarOf } from './support/tar';

const MIB = 2 ** 20;
const scratch = scratchFolder();
const HEALTHY = dumpBytes('tarantool/mem-no-leak');
const STEADY = { luaHeap: 12 * MIB, resident: 100 * MIB, arenas: 50 * MIB, fibers: 20 };

/** Readings in which one field gains these amounts over `STEADY`. */
function readings(field, gains) {
  const [start, ...between] = gains.map((gain) => ({ ...STEADY, [field]: STEADY[field] + gain }));
  return { start, end: between.pop(), between };
}
const inMebibytes = (field, ...gains) =>
  readings(
    field,
    gains.map((gain) => gain * MIB),
  );
const heapOf = (luaHeap) => ({ start: { luaHeap }, end: { luaHeap } });

function leaks(fields, args = [], dump = HEALTHY) {
  const manifest = { format: 'ljprof', version: 1, engine: 'memprof', duration: 30_000, ...fields };
  const path = join(scratch, 'server.ljprof');
  writeFileSync(path, tarOf({ 'manifest.json': JSON.stringify(manifest), 'memprof.bin': dump }));
  const { status, stdout } = run(['leaks', path, ...args]);
  const text = stdout.slice(path.length + 2);
  return { status, verdict: text.split('\n')[0], text: text.replace(/\s+/g, ' ') };
}

test.each([
  ['nothing grew', readings('fibers', [0, 0]), /^no leak in 30 s/, 0],
  [
    'malloc leaks',
    inMebibytes('resident', 0, 100, 200, 300),
    /^memory outside the Lua heap grew/,
    1,
  ],
  ['only the ends were read', inMebibytes('resident', 0, 300), /^memory outside/, 1],
  ['resident memory follows the garbage', inMebibytes('resident', 0, 6, 12, 18), /^no leak/, 0],
  ['resident memory took one step', inMebibytes('resident', 0, 60, 60, 60, 61, 61), /^no leak/, 0],
  ['the Lua heap swings', inMebibytes('luaHeap', 0, 12), /^no new leak/, 0],
  [
    'the arenas grow',
    inMebibytes('arenas', 0, 10, 20, 30),
    /^Tarantool's arenas grew by 30.0 MiB/,
    1,
  ],
  ['the arenas swing', inMebibytes('arenas', 0, 30, 2, 28, 1, 29), /^no leak/, 0],
  ['fibers pile up', readings('fibers', [0, 500]), /^fibers grew by 500; not conclusive/, 1],
  ['the pool of fibers follows the load', readings('fibers', [0, 30]), /^no leak/, 0],
])('%s', (_, memory, verdict, status) => {
  expect(leaks({ memory }, ['--fail-above', '1MiB'])).toMatchObject({
    verdict: expect.stringMatching(verdict),
    status,
  });
});

test('growth that the limit allows passes the gate', () => {
  const memory = inMebibytes('arenas', 0, 10, 20, 30);
  expect(leaks({ memory }, ['--fail-above', '40MiB']).status).toBe(0);
});

test('too short a time is not conclusive, however often the collector ran', () => {
  expect(leaks({ duration: 600, stoppedBy: 'size' }, ['--fail-above', '1GiB'])).toEqual({
    status: 1,
    verdict: 'not conclusive after 0.6 s',
    text: expect.stringMatching(/--seconds 30 --max-size \d+MiB/),
  });
});

describe('a heap that grew long ago', () => {
  /** 3 MB of garbage, which the collector never comes to. */
  function quiet(collections) {
    const vm = new SimulatedVm(1e9);
    for (let block = 0; block < 3000; block++) vm.allocate(1, 1000, { isDead: block > 3 });
    for (let count = 0; count < collections; count++) vm.collectGarbage();
    return vm.stop();
  }

  test('is not cleared by a collection, and the verdict does not hedge about that', () => {
    const { verdict, text } = leaks({ memory: heapOf(200 * MIB), collected: true }, [], quiet(2));
    expect(verdict).toBe(
      'no new leak in 30 s; 200 MiB of the Lua heap is older, and was not judged',
    );
    expect(text).toMatch(/heap's 200 MiB, 3\.91 KiB \(0\.0019%\)/);
    expect(text).not.toMatch(/If that was only one/);
    expect(text).toMatch(/`ljprof\s+record\s+--heap`/);
  });

  test('needs a time that follows from its size, and --collect comes with its pause', () => {
    // Four cycles of 208 MiB, at 100 kB a second.
    expect(leaks({ memory: heapOf(200 * MIB) }, [], quiet(0)).text).toMatch(
      /about 2\.4 h to tell.*--seconds 8725.*--collect\), which would freeze the server for about 0\.4 s/,
    );
    expect(leaks({ memory: heapOf(20 * MIB) }, [], quiet(0)).text).toMatch(/\(--collect\)\./);
    expect(leaks({}, [], quiet(0)).text).toMatch(/at least .* longer.*2 ms for each MB/);
  });
});
