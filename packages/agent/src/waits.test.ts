import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describeWith } from '../../../test/support/tools';

/** Runs Lua with a `samples` that writes to the result, which is a list of lines split into words. */
function linesOf(script) {
  const prelude = `
    table.insert(package.loaders, function(name) return assert(loadfile(name:gsub('^ljprof', '.'):gsub('(.)%.', '%1/') .. '.lua')) end)
    math.randomseed(1)
    local samples = require('ljprof.samples').new(io.write, {})`;
  const input = `${prelude}\n${script}`;
  const text = execFileSync('luajit', ['-'], { input, cwd: join(__dirname, 'lua') }).toString();
  return text.split('\n').map((line) => line.split(' '));
}

describeWith(['luajit'], 'the census of waiting fibers', () => {
  /** `place(fiber, time)` gives the number of its stack, a mark, and its kind. Stack 1 is a request's. */
  function census(count, place) {
    const lines = linesOf(`
      local time, reads, all, place = 0, 0, {}, function(fiber, time) ${place} end
      for fiber = 1, ${count} do all[fiber] = fiber end
      local census = require('ljprof.census')({
        list = function() return all end,
        mark = function(fiber) return select(2, place(fiber, time)) end,
        read = function(fiber)
          local number, mark = place(fiber, time)
          reads = reads + 1
          return {is_request = number == 1, define = function() return number end}, mark
        end,
      }, samples)
      for round = 1, 100 do time = 100 * round census.round(time) end
      census.write_still(time)
      print('reads ' .. reads)`);
    const [times, still] = [{}, {}];
    for (const [word, ...rest] of lines)
      for (const [stack, amount] of rest
        .filter((each) => each.includes(':'))
        .map((each) => each.split(':'))) {
        const sums = word === 'still' ? still : times;
        sums[stack] = (sums[stack] ?? 0) + amount * (word === 'waited' ? rest[0] : 1);
      }
    return { times, still, reads: Number(lines.at(-2)[1]) };
  }

  test('reads a few of many busy fibers, and weighs them', () => {
    const { times, reads } = census(
      10_000,
      "return (fiber + time / 100) % 4 == 0 and 2 or 3, time, 'sleep'",
    );
    expect(reads).toBeLessThan(6000);
    expect((times[2] + times[3]) / 1e8).toBeCloseTo(1, 0.9);
    expect(times[2] / (times[2] + times[3])).toBeCloseTo(0.25, 1.4);
  });

  test('finds one stuck request among many idle fibers, and gives those no time', () => {
    const { times, still } = census(
      10_000,
      "if fiber == 77 then return 1, 0, 'lock' end return 2, 0, 'idle'",
    );
    expect([times, Object.keys(still), Math.round(still[2])]).toEqual([{ 1: 10_000 }, ['2'], 9999]);
  });

  test('does not take fibers that ran just before the end for still ones', () => {
    const { times, still } = census(
      9000,
      'return 2, fiber % 3 == 0 and time >= 9900 and 1 or 0, fiber % 3',
    );
    expect(Math.round(still[2])).toBe(6000);
    expect(times[2] / 3e7).toBeCloseTo(1, 0.5);
  });

  test('counts the first wait of a fiber once it has run', () => {
    const { times, still } = census(1, "if time < 7000 then return 2, 0, 'a' end return 3, 1, 'b'");
    expect([times, still]).toEqual([{ 2: 6900, 3: 3100 }, {}]);
  });
});

describeWith(['luajit'], 'the census of short waits', () => {
  /** Each read takes one step of time, and a round comes every 1,000 or so. Gives the fibers in stack 2 at a time. */
  function shortWaits(place, atOneMoment = 'nil') {
    const lines = linesOf(`
      local step, place = 0, function(fiber, step) ${place} end
      local census = require('ljprof.census')({
        list = function()
          local all = {}
          for fiber = 1, 20 do all[#all + 1] = place(fiber, step) and fiber or nil end
          return all
        end,
        mark = function(fiber) return select(2, place(fiber, step)) end,
        read = function(fiber)
          local number, mark, kind = place(fiber, step)
          step = step + 1
          return number and {define = function() return number end}, mark, kind
        end,
        at_one_moment = ${atOneMoment},
        copy = function(fiber) return {place(fiber, step)} end,
        decode = function(copied) return {define = function() return copied[1] end}, copied[2], copied[3] end,
        refresh = function() step = step + 3 end,
      }, samples)
      for round = 1, 4000 do step = 1000 * round + math.random(900) census.round(round) end`);
    const amounts = lines.flatMap(([word, , ...rest]) => (word === 'waits' ? rest : []));
    const short = amounts.filter((each) => each.startsWith('2:'));
    return short.reduce((sum, each) => sum + Number(each.split(':')[1]), 0) / 4000;
  }
  const STOPS = 'function(_, copy) copy() return true end';
  const BUSY = "if fiber <= 10 then return 3, step, 'busy' end";

  test('counts one that comes between waits of many rounds', () => {
    const place = `${BUSY}
      local at = step + 37 * fiber
      if at % 100 < 2 then return 2, step, 'wal' end
      return 4, 0, 'idle'`;
    expect(shortWaits(place)).toBeCloseTo(0.2, 1);
  });

  test('counts a batch of fibers that all end before most have been read', () => {
    const place = "if step % 50 < 5 then return 2, math.floor(step / 50), 'sleep' end";
    expect(shortWaits(place) / 2).toBeCloseTo(1, 0.7);
  });

  test('gives none of their time to long waits of the same kind', () => {
    const place = `if fiber > 10 then return 3, math.floor(step / 1000), 'sleep' end
      if step % 50 < 5 then return 2, math.floor(step / 50), 'sleep' end`;
    expect(shortWaits(place)).toBeCloseTo(1, 0.7);
  });

  test('counts fibers that have always run again by the time they are read', () => {
    expect(shortWaits("return 2, step, 'yield'")).toBeCloseTo(20, 1);
  });

  test('gives a short wait its own stack, if it can stop the thread, and not that of a longer one of its kind', () => {
    const place = `local at = step + 37 * fiber
      return at % 100 < 2 and 2 or 3, 2 * math.floor(at / 100) + (at % 100 < 2 and 0 or 1), 'wal'`;
    expect(shortWaits(place, STOPS)).toBeCloseTo(0.4, 1);
  });

  test('counts the long waits of a few exactly, beside many others that keep moving', () => {
    const place = `if fiber == 1 then return 2, math.floor(step / 1000), 'lock' end
      return 3, math.floor(step / 1000), fiber % 8`;
    expect(shortWaits(place, STOPS)).toBeCloseTo(1, 2.5);
  });

  test('counts fibers that come and go within a round', () => {
    const place = `${BUSY} if (step + 37 * fiber) % 100 < 2 then return 2, step, 'sleep' end`;
    expect(shortWaits(place)).toBeCloseTo(0.2, 1);
  });
});

describeWith(['luajit'], 'the place of a coroutine', () => {
  test('is the same for equal stacks, and differs with a caller or a line', () => {
    const [places] = linesOf(`
      local place = require('ljprof.in_process.place')
      place.check_layout()
      local function wait(...) coroutine.yield() end
      local function one(value) pcall(wait, value) end
      local function two(value) wait() wait() end
      local function three(value) wait() end
      local seen, count = {}, 0
      for _, case in ipairs({{one, 1}, {one, 1}, {two, 1}, {two, 2}, {three, 1}, {three, 0}, {three, 2}}) do
        local thread = coroutine.create(case[1])
        for _ = 1, case[2] do coroutine.resume(thread, {}) end
        local at = place.at(place.address_of(thread))
        if at and not seen[at] then count = count + 1 seen[at] = count end
        io.write(at and seen[at] or 'none', ' ')
      end`);
    expect(places.join(' ')).toBe('1 1 2 3 4 none none ');
  });
});

describeWith(['luajit'], 'the stacks of all fibers', () => {
  test('give a fiber that stands still no more weight than those that keep moving', () => {
    const [, ...amounts] = linesOf(`
      local reads, all = 0, {}
      for fiber = 1, 1000 do all[fiber] = fiber end
      require('ljprof.census')({
        list = function() return all end,
        mark = function() return 0, 'sleep' end,
        read = function(fiber)
          reads = reads + 1
          local is_still = fiber % 10 == 0
          return {define = function() return is_still and 1 or 2 end}, is_still and 0 or 1
        end,
      }, samples).write_all(function() return reads >= 300 end)`)[0];
    const counts = Object.fromEntries(amounts.map((each) => each.split(':').map(Number)));
    expect([counts[1] / 1000, counts[2] / 1000]).toEqual([
      expect.closeTo(0.1, 1),
      expect.closeTo(0.9, 1),
    ]);
  });
});

describeWith(['luajit'], 'a stall that is seen from inside', () => {
  /** The loop does not turn from 1 to 101 ms. The watcher runs before the cause of that, or after it. */
  test.each([
    ['work before the watcher', '{1, 101, 100}, {101, 101, 100}', []],
    ['work after the watcher', '{1, 1, 0}, {101, 101, 100}', []],
    ['a blocking call before the watcher', '{1, 101, 1}, {101, 101, 1}', ['1.0 99.0']],
    ['a blocking call after the watcher', '{1, 1, 1}, {101, 101, 1}', ['1.0 100.0']],
  ])('is off the CPU only if it was: %s', (_, moments, expected) => {
    const lines = linesOf(`
      local turn, clocks = 0, {steady = 0, thread = 0}
      local system = {
        fiber = {clock = function() return turn / 1e3 end},
        milliseconds = function(name) return clocks[name] end,
        read_file = function() end,
      }
      local watch = require('ljprof.in_process.lateness')({system = system, steady_start = 0}, samples, {ended = type})
      for _, moment in ipairs({${moments}}) do
        turn, clocks = moment[1], {steady = moment[2], thread = moment[3]}
        watch()
      end`);
    const off = lines.filter(([word]) => word === 'off');
    expect(off.map(([, from, length]) => `${from} ${length}`)).toEqual(expected);
  });
});

describeWith(['luajit'], 'the flight recorder', () => {
  /** A sample each 10 ms, of ever new functions, with a short stall each minute and a long one after 20. */
  const flight = (length) =>
    linesOf(`
      local stalls, time, most = require('ljprof.stalls').new(samples, 200), 0, 0
      repeat
        time = time + 10
        stalls:forget_old(time)
        samples:sample({time = time, ticks = 1, own = 10, state = 'I', frames = {samples:named_frame('builtin', 'f' .. time)}})
        if time % 60000 == 0 then stalls:ended(time - 199, time) end
        if time > 1230000 and time < 1230000 + ${length} then stalls:goes_on(1230000, time) end
        if time == 1230000 + ${length} then stalls:ended(1230000, time) end
        if time % 100000 == 0 then collectgarbage() most = math.max(most, collectgarbage('count')) end
      until stalls:reason_to_stop(time)
      print(most)`);
  const timesOf = (lines, wanted) =>
    lines.filter(([word]) => word === wanted).map((words) => Number(words[1]));

  test('keeps the seconds round the stall, in bounded memory, with all their definitions', () => {
    const lines = flight(300);
    const times = timesOf(lines, 'sample');
    expect([timesOf(lines, 'stall'), lines[1][0], times[0], times.at(-1)]).toEqual([
      [1_230_000],
      'cut',
      1_218_000,
      1_231_300,
    ]);
    expect(timesOf(lines, 'builtin')).toEqual(
      lines.filter(([word]) => word === 'sample').map((words) => Number(words[8])),
    );
    expect(Number(lines.at(-2)[0])).toBeLessThan(1024);
  });

  test('gives up on a stall that does not end', () => {
    expect(timesOf(flight(1e9), 'sample').at(-1)).toBe(1_235_200);
  });
});
