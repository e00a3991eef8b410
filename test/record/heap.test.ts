import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { output, run } from '../support/command';
import { scratchFolder, testData } from '../support/files';
import { startRecord, until, useTarantool } from '../support/tarantool';
import { describeWith } from '../support/tools';

jest.setTimeout(300_000);

const APP = "package.loaded['shapes.app']";
const COUNT = 20_000;
const incident = (name) => testData('workloads', 'incidents', `${name}.lua`);
const reportOf = (file) => JSON.parse(output(['report', file, '--json', '--top', '99']));
const holderAt = ({ holders }, path) => holders.find((holder) => holder.path === path);

/** A little garbage starts a cycle of the collector, and 2 MiB would end it and empty `uncollected`. */
const COLLECTOR_IS_DUE = `numbers = require('table.new')(1.1e6, 0) collectgarbage('setpause', 102) collectgarbage() collectgarbage()
  collectgarbage('setpause', 150) collectgarbage('setstepmul', 400) uncollected = setmetatable({{}}, {__mode = 'v'})`;

function expectNear(actual, expected, tolerance = 0.05) {
  expect(actual).toBeGreaterThan(expected * (1 - tolerance));
  expect(actual).toBeLessThan(expected * (1 + tolerance));
}

/** The ULEB128 value of a fact comes before two zeros, the length of its name, and that name. */
function factIn(stream, name) {
  let at = stream.lastIndexOf(`\0\0${String.fromCharCode(name.length)}${name}`) - 1;
  let value = stream[at];
  while (stream[--at] >= 128) value = 128 * value + stream[at] - 128;
  return value;
}

/** `added` is what each structure of heap_shapes.lua added to the heap, by the collector's own count. */
function expectShapes(report, added) {
  const bytesAt = (...paths) => paths.reduce((sum, path) => sum + holderAt(report, path).bytes, 0);
  const lru = report.holders.filter(({ path }) => path.includes('.lru.')).map(({ path }) => path);
  const found = {
    list: bytesAt(`${APP}.queue`),
    tree: bytesAt(`${APP}.index`),
    indexes: bytesAt(
      `shared by ${APP}.by_id[*] and ${APP}.by_rank[*]`,
      `${APP}.by_id`,
      `${APP}.by_rank`,
    ),
    aliased: bytesAt(`shared by ${APP}.reader.catalog and ${APP}.writer.catalog`),
    ring: bytesAt(`shared by ${APP}.ring.next and ${APP}.ring.prev`),
    lru: bytesAt(...lru),
    weak_keys: bytesAt(`${APP}.owners`),
    coroutine: bytesAt(`${APP}.worker: coroutines in hold: local batch`),
    finalizers: bytesAt('[finalizers][*]: upvalue handle'),
    callback: bytesAt('heap_shapes.lua: upvalue replies'),
    buffers: bytesAt(`${APP}.buffers`),
    userdata: bytesAt(`${APP}.proxy[metatable].rows`),
    trapped_table: bytesAt(`${APP}.guarded`),
  };
  expect(Object.keys(added).sort()).toEqual(Object.keys(found).sort());
  for (const name of Object.keys(found)) expectNear(found[name], added[name], 0.02);
  expect(holderAt(report, `${APP}.recent`).objects).toBeLessThan(4);
  expect(report.complete).toBe(true);
}

function agentTests(binary) {
  const folder = scratchFolder();
  let scripts = 0;

  /** Runs `before`, takes a snapshot with the agent, and runs `after`. */
  function snapshotOf(before, after = '') {
    const [script, file] = ['lua', 'heap'].map((end) => join(folder, `${scripts}.${end}`));
    const agent = join(folder, `agent${scripts++}.lua`);
    output(['agent', '-o', agent]);
    const take = `assert(agent.start({mode = 'heap', path = '${file}'})) assert(agent.stop())`;
    writeFileSync(
      script,
      `local agent_file = '${agent}' local agent = dofile(agent_file)\n${before}\n${take}\n${after}\nos.exit(0)`,
    );
    const printed = execFileSync(binary, [script], {
      cwd: testData('workloads', 'luajit'),
      encoding: 'utf8',
    });
    return { file, printed, report: reportOf(file) };
  }

  test.each(['on', 'off'])(
    'each kind of structure has its size and its path, with the JIT %s',
    (mode) => {
      const { file, printed, report } = snapshotOf(
        `jit.${mode}() local added = dofile('heap_shapes.lua')(${COUNT}) collectgarbage() collectgarbage()`,
        `for name, bytes in pairs(added) do print(name, bytes) end`,
      );
      const lines = printed
        .trim()
        .split('\n')
        .map((line) => line.split('\t'));
      expectShapes(report, Object.fromEntries(lines.map(([name, bytes]) => [name, Number(bytes)])));
      expectNear(report.reached, report.luaHeap);
      expect(report.walk.compiled).toBe(mode === 'on' && process.arch === 'x64');
      expect(readFileSync(file, 'latin1')).not.toContain('secret_');
      expect(readFileSync(file, 'latin1')).not.toMatch(/secret (value|text)/);
    },
  );

  test("the type of a library's variable is not spelled, which would abort a debug build", () => {
    const { file } = snapshotOf(
      `local ffi = require('ffi') ffi.cdef('extern int opterr;') local _ = ffi.C.opterr library = ffi.C`,
    );
    expect(readFileSync(file, 'latin1')).toContain('extern');
  });

  test.each(['maxtrace=10', 'maxmcode=64'])('a compiler with %s flushes no trace', (limit) => {
    const { printed, report } = snapshotOf(
      `jit.flush() jit.opt.start('${limit}') kept = {} for index = 1, 1e5 do kept[index] = {index} end
       jit.attach(function(what) if what == 'flush' then print(what) end end, 'trace')`,
      'for index = 1, 1e5 do kept[index] = -index end',
    );
    expect([printed, report.holders[0].path]).toEqual(['', 'kept']);
    expect(report.walk.compiled).toBe(process.arch === 'x64');
  });

  if (binary === 'luajit')
    test.each([
      [128, 4, 250],
      [64, 1, 400],
    ])(
      'walks leave the compiler the room that it had: maxmcode=%d, %d of them',
      (limit, walks, loops) => {
        const { printed } = snapshotOf(
          `jit.flush() jit.opt.start('maxmcode=${limit}') kept = {} for index = 1, 1e4 do kept[index] = {index} end
       jit.attach(function(what) if what == 'flush' then print(what) end end, 'trace')
       for round = 1, ${walks} do
         assert(agent.start({mode = 'heap', path = arg[0] .. round})) assert(agent.stop())
       end`,
          // The walk's last area of code has room for some of these, and the rest need another.
          `for _ = 1, ${loops} do loadstring('local sum = 0 for index = 1, 200 do sum = sum + index % 7 end')() end`,
        );
        expect(printed).toBe('');
      },
    );

  if (binary === 'luajit')
    test('walks do not drive the collector, until they have used up their allowance', () => {
      const { printed } = snapshotOf(
        `local function walk(round) assert(agent.start({mode = 'heap', path = arg[0] .. round})) assert(agent.stop()) end
         ${COLLECTOR_IS_DUE}
         local rounds, last = 0, 0
         while collectgarbage('count') > last and rounds < 50 do
           rounds, last = rounds + 1, collectgarbage('count') walk(rounds)
         end
         collectgarbage('stop') walk('stopped')
         print(rounds, collectgarbage('isrunning'), collectgarbage('setpause', 200))`,
      );
      expect(printed).toMatch(/^[3-9]\tfalse\t150\n$/);
    });

  if (binary === 'luajit')
    test('walk after walk takes the heap no further than other garbage does', () => {
      const { printed } = snapshotOf(
        `kept = {} for index = 1, 1e5 do kept[index] = {index} end
         local function peak(rounds, work)
           collectgarbage() collectgarbage()
           local most = 0
           for round = 1, rounds do work(round) most = math.max(most, collectgarbage('count')) end
           return most
         end
         print(peak(30, function(round) assert(agent.start({mode = 'heap', path = arg[0] .. round})) assert(agent.stop()) end)
           / peak(1e6, function() garbage = {} end))`,
      );
      expect(Number(printed)).toBeLessThan(1.15);
    });

  if (binary === 'luajit')
    test('walks raise maxmcode to 8 MiB at most', () => {
      const { printed } = snapshotOf(
        `jit.opt.start('maxmcode=8150') kept = {} for index = 1, 1e4 do kept[index] = {index} end
         local start = jit.opt.start
         function jit.opt.start(traces, code) last = code start(traces, code) end`,
        'print(last)',
      );
      expect(printed).toBe(process.arch === 'x64' ? 'maxmcode=8192\n' : 'nil\n');
    });

  test('the finalizers of garbage hold nothing, and those of live objects do', () => {
    const { report } = snapshotOf(
      `collectgarbage('stop')
       local ffi = require('ffi')
       local function handle(state) return ffi.gc(ffi.new('int[1]'), function() return state end) end
       kept = {}
       for index = 1, 100 do kept[index] = handle(('x'):rep(1e4) .. index) end
       (coroutine.wrap(function()
         jit.off(true, true)
         for index = 1, 5000 do handle({handle(('y'):rep(1000) .. index)}) end
       end))()`,
    );
    const finalizers = report.holders.filter(({ path }) => path.includes('[finalizers]'));
    expect(finalizers).toMatchObject([
      { path: '[finalizers][*]: upvalue state', holds: '100 strings' },
    ]);
    expectNear(finalizers[0].bytes, 1e6, 0.02);
  });

  /** The program runs `between` after each slice of the walk. */
  const snapshotBeside = (before, between, after) =>
    snapshotOf(
      `${before}
       local timer, slices = nil, 0
       ngx = {timer = {at = function(_, work) timer = coroutine.create(work) return true end}}
       function ngx.sleep()
         if coroutine.running() then return coroutine.yield() end
         assert(coroutine.resume(timer))
         local rested = os.clock() + 0.004
         slices = slices + 1
         ${between}
         repeat until os.clock() > rested
       end`,
      after,
    );

  /** The entries of `inbox` move into tables of this shape in `mail`, between the first reading and the review. */
  const snapshotOfMove = (shape, place) =>
    snapshotBeside(
      `local inbox = {}
       mail = {inbox}
       for index = 1, 2e4 do inbox[index], mail[index + 1] = {}, ${shape} end`,
      `-- This fact is written between the first reading and the review.
       local file = io.open((arg[0]:gsub('lua$', 'heap')))
       if file:read('*a'):find('entriesGone') then
         for index = 1, #inbox do mail[index + 1]${place}, inbox[index] = inbox[index], nil end
       end
       file:close()`,
    );

  if (binary === 'luajit')
    test.each([
      ['a queue', '', ''],
      ['a queue and its index', 'index[queue.tail], index[queue.head] = true, nil', ''],
      [
        'with a table that is replaced',
        '',
        'gone[index], index = true, {} for at = 1, 2e4 do index[at] = {queue.tail} end',
      ],
    ])('the walk keeps nothing alive that leaves %s', (_, eachNode, eachTurn) => {
      const { printed, report } = snapshotBeside(
        `queue, index = {head = {}}, {}
         queue.tail = queue.head
         local gone, kept = setmetatable({}, {__mode = 'k'}), false
         local function turn(count, takes)
           for _ = 1, count do
             queue.tail.next = {}
             queue.tail = queue.tail.next
             ${eachNode}
             if takes then queue.head, gone[queue.head] = queue.head.next, true end
           end
           ${eachTurn}
         end
         jit.off(turn)
         coroutine.wrap(turn)(2e4)`,
        `if slices < 200 then
           coroutine.wrap(turn)(2000, true)
           collectgarbage()
           kept = kept or next(gone) ~= nil
         end`,
        'print(kept)',
      );
      expect([printed, report.complete]).toEqual(['false\n', true]);
    });

  if (binary === 'luajit')
    test.each(['on', 'off'])(
      'an object at the address of a freed one counts, with the JIT %s',
      (mode) => {
        const { file, report } = snapshotBeside(
          `jit.${mode}()
         local function record() return {{}, newproxy(), function() return record end} end
         users = {} for index = 1, 3e4 do users[index] = {a = {b = {c = {d = record()}}}} end`,
          `for _ = 1, 300 do users[math.random(#users)].a.b.c.d = record() end
         if slices % 8 == 1 then collectgarbage() end`,
        );
        expectNear(holderAt(report, 'users').objects, 8 * 3e4, 0.005);
        expect(run(['report', file]).stderr).toBe('');
      },
    );

  if (binary === 'luajit')
    test('a table that is replaced while it is read is found or named, though one record in thousands has it', () => {
      const { file, report } = snapshotBeside(
        `local function pages()
           local list = {}
           for page = 1, 500 do list[page] = {} for row = 1, 200 do list[page][row] = {} end end
           return list
         end
         tenants = {} for index = 1, 2e4 do tenants[index] = {state = {}} end
         tenants[15000].state.cache = pages()`,
        `if slices < 40 and slices % 3 == 0 then
           tenants[15000].state.cache = pages()
           collectgarbage()
         end`,
      );
      const isFound = report.objects > 140_000;
      expect(isFound || /replaced an object.*tenants/.test(run(['report', file]).stderr)).toBe(
        true,
      );
    });

  if (binary === 'luajit')
    test("a far queue that is linked by an array's slot is found, or marked as a lower bound", () => {
      const { report } = snapshotBeside(
        `collectgarbage('stop')
         tubes = {} for index = 1, 2e4 do tubes[index] = {{{{}}}} end
         local function turn(count, takes)
           local queue = tubes[15000][1][1][1]
           for id = 1, count do
             local node, first = {id, false}, queue[1]
             if first then queue[2][2] = node else queue[1] = node end
             queue[2] = node
             if takes then queue[1], first[2] = first[2], false end
           end
         end
         coroutine.wrap(turn)(2e5)`,
        'if slices < 100 then coroutine.wrap(turn)(2e4, true) end',
      );
      const isMarked = report.holders.some(({ holds }) => holds?.includes('; at least, '));
      expect(isMarked).toBe(report.objects < 4 * 2e4 + 0.98 * 2e5);
    });

  if (binary === 'luajit')
    test('nested tables with scattered numbers for keys are no list that was cut', () => {
      const { file } = snapshotBeside(
        `codes = {}
         for index = 1, 2e4 do codes[index] = {[0] = {[0] = {}, [15] = {}}, [15] = {[0] = {}, [15] = {}}} end`,
        '',
      );
      expect(run(['report', file]).stderr).toBe('');
    });

  if (binary === 'luajit')
    test('a huge table that is replaced while it waits is found, far from the roots too', () => {
      const { file, report } = snapshotBeside(
        `local function cache() local list = {} for index = 1, 2000 do list[index] = {} end return list end
         tenants = {} for index = 1, 2e4 do tenants[index] = {{{{}}}} end
         for index = 100, 2e4, 400 do tenants[index][1][1][1].cache = cache() end`,
        `local file = io.open((arg[0]:gsub('lua$', 'heap')))
         if not file:read('*a'):find('entriesGone') then
           tenants[100 + slices % 50 * 400][1][1][1].cache = cache()
           collectgarbage()
         end
         file:close()`,
      );
      expectNear(report.objects, 4 * 2e4 + 50 * 2000, 0.015);
      expect(run(['report', file]).stderr).toBe('');
    });

  if (binary === 'luajit')
    test('entries that leave for the small tables of a large one are found there', () => {
      const { file, report } = snapshotOfMove('{{}}', '[1][1]');
      expect(run(['report', file]).stderr).toBe('');
      expectNear(report.objects, 60_000, 0.03);
    });

  if (binary === 'luajit')
    test('entries that leave for tables far behind the walk are not lost in silence', () => {
      const { file } = snapshotOfMove('{{{{}}}}', '[1][1][1][1]');
      expect(run(['report', file]).stderr).toMatch(/of the heap left its holders/);
    });

  if (binary === 'luajit')
    test('a string buffer has its bytes, unless they are those of a string', () => {
      const { report } = snapshotOf(
        `local buffer = require('string.buffer')
         buffers, text = {}, ('x'):rep(1e5)
         for index = 1, 100 do buffers[index] = index % 2 == 0 and buffer.new(2 ^ 16) or buffer.new():set(text) end`,
      );
      expectNear(holderAt(report, 'buffers').bytes, 50 * 2 ** 16, 0.01);
    });

  if (binary === 'luajit')
    test("the walk runs in OpenResty's timer, and not on its coroutines", () => {
      const { printed, report } = snapshotOf(
        `kept = {} for index = 1, 1e5 do kept[index] = {index} end
       for _, name in ipairs({'create', 'resume', 'status', 'yield'}) do
         coroutine['_' .. name], coroutine[name] = coroutine[name], error
       end
       local timer
       ngx = {timer = {at = function(_, work) timer = coroutine._create(work) return true end}}
       function ngx.sleep()
         if coroutine.running() then return coroutine._yield() end
         io.write('.') assert(coroutine._resume(timer))
       end`,
      );
      expect(printed).toMatch(/^\.{3,}$/);
      expect([report.complete, report.holders[0].path]).toEqual([true, 'kept']);
    });

  if (binary !== 'luajit')
    test('a second walk is refused while one runs', () => {
      const { printed } = snapshotOf(
        `local other = dofile(agent_file)
       require('fiber').new(function() print(other.start({mode = 'heap', path = arg[0] .. '.other'})) end)`,
      );
      expect(printed).toBe('nil\tanother snapshot of the heap is being taken\tbusy\n');
    });

  test('objects of two types on one path are counted apart', () => {
    const { report } = snapshotOf(
      `mixed = {} for index = 1, 3e4 do mixed[index] = index % 3 == 0 and {} or 'text' .. index end`,
    );
    expect(holderAt(report, 'mixed').holds).toBe('20,000 strings and 10,000 other objects');
  });

  if (binary !== 'luajit')
    test('tuples that are scattered over an arena cost the walk no memory', () => {
      const [few, scattered] = [1, 300].map((count) =>
        snapshotOf(
          `local text, all = ('x'):rep(1e6), {}
           for index = 1, ${count} do all[index] = box.tuple.new(text) end
           pinned, text = all, nil
           collectgarbage() collectgarbage() collectgarbage('stop')
           local before = collectgarbage('count')`,
          `print(collectgarbage('count') - before)`,
        ),
      );
      expectNear(scattered.report.pinnedTuples, 300e6, 0.001);
      // A page of bits for each would take 2,400 KiB.
      expect(scattered.printed - few.printed).toBeLessThan(1000);
    });

  if (binary !== 'luajit')
    test('tuples that are 4 GiB apart are two tuples', () => {
      const { report } = snapshotOf(
        `local ffi = require('ffi')
         ffi.cdef('char *test_mmap(void *, size_t, int, int, int, long) asm("mmap");')
         local READ_WRITE, PRIVATE_UNRESERVED = 3, 0x4022
         local arena = ffi.C.test_mmap(nil, 2 ^ 32 + 4096, READ_WRITE, PRIVATE_UNRESERVED, -1, 0)
         local model = box.tuple.new(('x'):rep(996))
         pinned = {model}
         for _, offset in ipairs({0, 0, 2 ^ 32}) do
           ffi.copy(arena + offset, ffi.cast('void *', model), 64)
           table.insert(pinned, ffi.gc(ffi.cast(ffi.typeof(model), arena + offset), type))
         end`,
      );
      expect(report.pinnedTuples).toBe(3000);
    });

  test('a deep stack is read whole', () => {
    const { report } = snapshotOf(
      `local function descend(depth, ...)
         local mine = ('x'):rep(1000) .. depth
         if depth > 0 then descend(depth - 1, depth) else coroutine.yield() end
         return mine
       end
       deep = coroutine.create(descend) assert(coroutine.resume(deep, 3000))`,
    );
    expect(report.holders[0].path).toMatch(/^deep: coroutines in descend/);
    expect(report.holders[0].bytes).toBeGreaterThan(2900 * 1000);
  });
}

function serverTests(binary) {
  const start = useTarantool(binary);
  const serve = (name) => start(incident('serve'), incident(name));
  let files = 0;

  async function record(server, address = server.console, ...args) {
    const file = join(server.dir, `${files++}.ljprof`);
    const { status, stdout, stderr } = await startRecord([
      address,
      '--heap',
      '--json',
      '--top',
      '99',
      '-o',
      file,
      ...args,
    ]);
    expect({ status, stderr }).toMatchObject({ status: 0 });
    return { file, stderr, ...JSON.parse(stdout) };
  }

  test('the holders of an old heap have their true sizes, and nothing stays in the server', async () => {
    const server = await serve('old_heap');
    const [truth, state] = [await server.evaluate('return truth()'), await server.state()];
    const report = await record(server, `ops:secret@${server.iproto}`);
    const [sessions, history, body] = report.holders;
    expect(report.holders.slice(0, 3)).toMatchObject([
      {
        path: 'package.loaded.shop.sessions',
        holds: expect.stringMatching(/^400,... entries, each like {roles, user}$/),
      },
      {
        path: 'shop.last_events: upvalue history',
        holds: '200,000 strings',
        at: 'old_heap.lua:22',
      },
      { path: 'fibers in serve_upload: local body', holds: '400 strings', at: 'old_heap.lua:28' },
    ]);
    expectNear(sessions.bytes, truth.sessions);
    expectNear(body.bytes, truth.body);
    // The VM doubles its table of strings while `history` is filled, and the truth counts those empty slots.
    const stream = gunzipSync(readFileSync(report.file));
    expectNear(history.bytes + factIn(stream, 'freeStringSlots'), truth.history);
    expect(report.tupleHolders[0].path).toBe('shop.last_events: upvalue audit');
    expectNear(report.tupleHolders[0].tupleBytes, truth.pinned, 0.001);
    expect(report.threads[0]).toEqual({
      kind: 'fiber',
      place: 'in serve_upload (old_heap.lua:28)',
      count: 400,
    });
    expect(output(['folded', report.file])).not.toContain('shop.recent[*]');
    expect(stream.toString('latin1')).not.toMatch(/token-\d|user-\d|event \d/);

    expect(await server.state()).toEqual(state);
    const collect = "collectgarbage() collectgarbage() return collectgarbage('count') * 1024";
    expectNear(report.reached, await server.evaluate(collect));
  });

  test('two snapshots name the causes of odd leaks, and fail a gate', async () => {
    const server = await serve('odd_leaks');
    const fibers = () => server.evaluate('return #debug.getregistry()');
    const before = await record(server);
    const known = await fibers();
    await until(async () => (await fibers()) > known + 150, 'the leaks');
    const after = await record(server);
    const isInC = await server.evaluate("return require('net.box.lib').new_transport ~= nil");
    server.child.kill('SIGKILL');
    const { changes, absolute } = JSON.parse(
      output(['diff', before.file, after.file, '--json', '--top', '15']),
    );
    const grown = changes.map(({ name, holds }) => `${name}, ${holds}`);
    expect(absolute).toBe(true);
    expect(grown).toContainEqual(expect.stringMatching(/^fibers ended and not joined, /));
    expect(grown).toContainEqual(
      expect.stringMatching(
        /^odd_leaks.lua: upvalue routes, .* keys are cdata<uint64_t> \(odd_leaks.lua:17\)$/,
      ),
    );
    // While net.box was all Lua, the collector could free a connection and its future.
    expect(/^\[registry\]\[\*\]{.*pending/.test(grown[0])).toBe(isInC);

    const gate = (limit) => run(['diff', before.file, after.file, '--fail-above', limit]);
    expect(gate('10KiB')).toMatchObject({
      status: 3,
      stderr: expect.stringContaining('fibers ended and not joined grew'),
    });
    expect(gate('1GiB').status).toBe(0);
  });

  test('a heap that changes all the time is walked, again and again', async () => {
    const server = await start('churn.lua');
    for (let round = 0; round < 3; round++) {
      const steady = holderAt(await record(server), 'package.loaded.churn.steady');
      expect(steady.holds).toBe('100,000 tables');
      expectNear(steady.objects, 200_001, 0.001);
    }
    expect(await server.evaluate('return package.loaded.churn.rounds')).toBeGreaterThan(10);
  });

  test('data that keeps moving is found once, where it is', async () => {
    const server = await start('moving.lua', '5000', '0.001');
    const { holders, stderr } = await record(server);
    for (const kind of ['arrays', 'maps', 'renewed', 'rotated', 'handed', 'queue']) {
      const [largest] = holders.filter(({ path }) => path.startsWith(`${kind}.`));
      expectNear(largest.objects, 5000, 0.01);
    }
    expect(stderr).not.toContain('kept changing');
    // The links of a list cannot all be read at one moment.
    const uncertain = holders.filter(({ holds }) => holds?.includes('uncertain'));
    expect(uncertain).toEqual(holders.filter(({ path }) => path.includes('lists.')));
    expectNear(
      uncertain.reduce((sum, { objects }) => sum + objects, 0),
      5000,
      0.01,
    );
    expect(stderr).toMatch(/data moved during the walk.*lists\.ready/);
    expect(
      holderAt({ holders }, 'shared by indexed.by_id[*] and indexed.by_rank[*]'),
    ).toBeDefined();
  });

  test('linked queues that turn over faster than they can be read are found whole', async () => {
    const kinds = ['singly', 'doubly', 'trailing'];
    const { holders, stderr } = await record(await start('linked.lua', '20000', '150', ...kinds));
    for (const kind of kinds) {
      const own = holders.filter(({ path }) => path.includes(`${kind}.`));
      expectNear(
        own.reduce((sum, { objects }) => sum + objects, 0),
        40_000,
        0.03,
      );
    }
    expect(stderr).not.toContain('unlinked a list');
  });

  test.each(['2', '3000'])(
    'a far queue that loses %s nodes a turn is found, or named as cut',
    async (turn) => {
      const { holders, stderr } = await record(await start('linked.lua', '20000', turn, 'far'));
      const isFound = holders.some(
        ({ path, objects }) => path.startsWith('far') && objects > 45_000,
      );
      expect(isFound).toBe(!/unlinked a list.*: far\[\*\]\.ready/.test(stderr));
      expect(isFound || turn === '3000').toBe(true);
    },
  );

  test.each(['map', 'shards', 'users'])(
    'a store of %s whose records keep being replaced has its true size',
    async (kind) => {
      const server = await start('turnover.lua', '250000', '500', kind);
      const truth = await server.evaluate('return truth()');
      expectNear(holderAt(await record(server), 'store').bytes, truth, 0.03);
    },
  );

  test('the copies of maps take room only for their entries', async () => {
    const server = await start('moving.lua', '70000', '0.01', 'maps');
    const heap = () => server.evaluate("collectgarbage('stop') return collectgarbage('count')");
    const before = await heap();
    expectNear((await record(server)).holders[0].objects, 70_000, 0.01);
    // Each of the two maps has 3 MiB of nodes, and the walk takes up to 3 MiB without copies.
    expect((await heap()) - before).toBeLessThan(5 * 1024);
  });

  test('a snapshot leaves the collector where it stands, with its settings', async () => {
    const server = await start('shapes.lua', '100');
    await server.evaluate(`${COLLECTOR_IS_DUE} return true`);
    await record(server);
    const settings = "collectgarbage('setpause', 200), collectgarbage('setstepmul', 200)";
    expect(await server.evaluate(`return {#uncollected, ${settings}}`)).toEqual([1, 150, 400]);
  });

  test('a channel holds its messages, and a healthy server passes a gate', async () => {
    const server = await start('healthy.lua');
    const [before, after] = [await record(server), await record(server)];
    expect(holderAt(after, 'mail.backlog').holds).toBe('5,000 entries, each like {id, text}');
    expect(run(['diff', before.file, after.file, '--fail-above', '16KiB']).status).toBe(0);
    expect(output(['folded', after.file])).not.toContain('main thread ended');
  });

  test('a walk that is stopped gives what it has, and one whose client dies ends', async () => {
    const server = await start('shapes.lua', '20000');
    const state = await server.state();
    const part = await record(server, server.console, '--max-size', '1MiB');
    expect(part.complete).toBe(false);
    expect(part.stderr).toMatch(/size limit[^]*every amount is a lower bound/);
    expect(part.holders[0].path).toContain(APP);

    await server.evaluate('jit.off()');
    const withJitOff = await server.state();
    const file = join(server.dir, 'never.ljprof');
    const { child } = startRecord([server.console, '--heap', '-o', file]);
    await until(async () => (await server.state()).includes('fiber ljprof'), 'the walk');
    child.kill('SIGKILL');
    await until(async () => (await server.state()).length === state.length, 'its end');
    expect([await server.state(), existsSync(file)]).toEqual([withJitOff, false]);
  });
}

describeWith(['luajit'], 'a snapshot of LuaJIT', () => agentTests('luajit'));
for (const binary of ['tarantool', process.env.TARANTOOL].filter(Boolean)) {
  describeWith([binary], `a snapshot of ${binary} by the agent`, () => agentTests(binary));
  describeWith([binary], `record --heap of ${binary}`, () => serverTests(binary));
}
