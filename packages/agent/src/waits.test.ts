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
