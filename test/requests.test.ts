// What the commands show of the sampler's requests, callers' lines and threads.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  diffProfiles,
  filterProfile,
  readProfile,
  readProfiles,
} from '../packages/node/src/library';
import { output } from './support/command';
import { scratchFolder } from './support/files';
import { stackLines } from './support/text-profile';
import { faultsOf } from './support/valid-profile';

const SOURCE = `local function copy(row, again)
  if again then copy(row) end
  local text = json.encode(row)
  return json.decode(text), 1
end
`;
const SAMPLES = `ljprof samples 2
engine sampler
interval 10
source app.lua ${SOURCE.replaceAll('\n', '%0A')}
chunk 1 @app.lua
fiber 1 main
function 1 1 1 2
function 2 1 1 3
function 3 1 1 4
builtin 4 json.encode
builtin 5 json.decode
request 6 [call] copy
request 7 [sql]
symbol 1000 tarantool append_data
symbol 2000 tarantool sql_step
symbol 3000 tarantool ev_run
native 8 1000
native 9 2000
native 10 3000
sample 100 10 100000 0 - C 1 8 4 2 1 6
sample 200 6 60000 0 - C 1 5 3 6
sample 300 3 30000 0 - C 1 9 7
sample 400 1 10000 0 - C 1 10
thread 50000 iproto
end 1000
`;

const cwd = scratchFolder();
const print = (command, ...flags) => output([command, 'app.samples', ...flags], { cwd });
const read = (name = 'app.samples') => readProfile(join(cwd, name));
beforeAll(() => writeFileSync(join(cwd, 'app.samples'), SAMPLES));

test('the report leads with the requests, and names C functions as Lua does', () => {
  expect(print('report')).toMatch(
    /^.*\nThe sampler looked.*\n.* 3 looks.*\n\nRequests\n +16 +80.0% .* \[call\] copy\n[^]* 50.0% +json.encode\n[^]*20.0% +main/,
  );
  expect(JSON.parse(print('report', '--json'))).toMatchObject({
    requests: [
      { name: '[call] copy', samples: 16 },
      { name: '[sql]', samples: 3 },
      { name: '[no request]', samples: 1 },
    ],
    threads: [
      { name: 'main', cpu: 200, busy: 0.2 },
      { name: 'iproto', cpu: 50, busy: 0.05 },
    ],
    cFunctions: [
      { name: 'json.encode', self: 10 },
      { name: 'json.decode', self: 6 },
    ],
  });
  expect(JSON.parse(print('report', '--json', '--focus', 'sql')).threads).toBeUndefined();
  expect(print('info')).toMatch(/Kind +sampler[^]*iproto 50 ms/);
});

test.each([
  [3, 'Hottest'],
  [30, 'Hottest native code'],
])('with %d samples in SQL, a graph leads with "%s"', (ticks, title) => {
  const name = `sql-${ticks}`;
  writeFileSync(join(cwd, `${name}.samples`), SAMPLES.replace('300 3 ', `300 ${ticks} `));
  output(['flamegraph', `${name}.samples`, '-o', `${name}.svg`], { cwd });
  const picture = readFileSync(join(cwd, `${name}.svg`), 'utf8');
  expect(/Hottest( native code)?/.exec(picture)[0]).toBe(title);
});

test('a request stays at the root in every view, and stands there once', async () => {
  const view = async (options) => stackLines(filterProfile(await read(), options));
  expect(await view({ frames: 'native', by: 'request' })).toEqual([
    '[call] copy;[no native frames] 6',
    '[call] copy;append_data 10',
    '[no request];ev_run 1',
    '[sql];sql_step 3',
  ]);
  expect(await view({ frames: 'lua' })).toContain('[sql];[no Lua frames] 3');
});

test('--lines shows the line of every caller, also of a sum and of a pprof export', async () => {
  const lines = '[call] copy;copy (app.lua:2);copy (app.lua:3);json.encode;append_data';
  expect(print('folded', '--lines')).toContain(`${lines} 10\n`);
  const sum = await readProfiles(
    [0, 1].map(() => join(cwd, 'app.samples')),
    { jobs: 1 },
  );
  expect(stackLines(filterProfile(sum, { lines: true }))).toContain(`${lines} 20`);
  const collapsed = filterProfile(filterProfile(await read(), { collapseRecursion: true }), {
    lines: true,
  });
  expect(stackLines(collapsed)).toContain(
    '[call] copy;copy (app.lua:3);json.encode;append_data 10',
  );
  print('export', '--to', 'pprof', '-o', 'app.pb.gz');
  expect(stackLines(filterProfile(await read('app.pb.gz'), { lines: true }))).toContain(
    `${lines} 10`,
  );
});

test('a narrow box of --lines keeps its line', () => {
  print('flamegraph', '--lines', '--width', '300', '-o', 'app.svg');
  expect(readFileSync(join(cwd, 'app.svg'), 'utf8')).toContain('>copy:4</text>');
});

test("source has a C function's time on the line that calls it, and a caller's total", () => {
  expect(print('source')).toMatch(
    /total 50.0% +2 +if again.*\n +10 +50.0% +3 .*\n +6 +30.0% +4 [^]*line that calls it/,
  );
});

test('folded text keeps the requests and the C functions', async () => {
  print('folded', '-o', 'app.folded');
  const [folded, recorded] = [await read('app.folded'), await read()];
  for (const frames of ['lua', 'native'])
    expect(stackLines(filterProfile(folded, { frames, by: 'request' }))).toEqual(
      stackLines(filterProfile(recorded, { frames, by: 'request' })),
    );
  expect(
    diffProfiles(folded, recorded).changes.filter(
      ({ totalBefore, totalAfter }) => totalBefore !== totalAfter,
    ),
  ).toEqual([]);
});

test('the validator finds what is wrong', async () => {
  const profile = await read();
  const values = {
    samples: profile.values.samples.map((value) => value + 1),
    other: Float64Array.of(1),
  };
  expect(faultsOf({ ...profile, frames: [], values })).toEqual([
    'a stack has a frame',
    'other has a cell for each row',
    'every metric is described',
    "a row's entries add up to its samples",
  ]);
});
