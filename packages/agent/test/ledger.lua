local Ledger = require('ljprof.sampler.ledger')
local Pace = require('ljprof.sampler.pace')
local equal = require('support').equal

local function near(actual, expected, tolerance)
    assert(math.abs(actual - expected) <= tolerance, ('expected %s, got %s'):format(expected, actual))
end

-- Samples a thread whose work comes from `next_work`, which gives a name (false for a sleep) and milliseconds. A stop
-- waits for the end of work that is named `kernel`. It holds the thread for `pause`, and the sampler needs `cost` after
-- each look. Gives the ticks and the true milliseconds by name, and the share of the time that the pauses took.
local function simulate(options, next_work)
    math.randomseed(1)
    local pace, now, cpu, paused = Pace.new(options.interval, 0), 0, 0, 0
    local ledger, ticks, truth = Ledger.new(pace, 0, 0), { unseen = 0 }, {}
    local name, left = next_work()
    local function run_for(time)
        while time > 0 do
            if left <= 0 then
                name, left = next_work()
            end
            local part = math.min(time, left)
            time, left, now = time - part, left - part, now + part
            if name then
                cpu, truth[name] = cpu + part, (truth[name] or 0) + part
            end
        end
    end
    while now < options.milliseconds do
        run_for(pace:next_look(now, 0) - now)
        if name then
            local delay = name == 'kernel' and left or 0
            run_for(delay)
            now, paused = now + options.pause, paused + options.pause
            pace:add_pause(options.pause)
            local own, _, unseen = ledger:charge(cpu, delay, now)
            ticks[name], ticks.unseen = (ticks[name] or 0) + own, ticks.unseen + unseen
        else
            ledger:saw_asleep(now, cpu)
        end
        run_for(options.cost or 0)
    end
    ticks.unseen = ticks.unseen + ledger:close(cpu)
    return ticks, truth, paused / now
end

-- Gives the steps in turn, each a name and a length that varies by half.
local function cycle(...)
    local steps, at = { ... }, 0
    return function()
        at = at % #steps + 1
        return steps[at][1], steps[at][2] * (0.5 + math.random())
    end
end

local function expect_true_shares(options, next_work)
    local ticks, truth = simulate(options, next_work)
    local all = 0
    for _, milliseconds in pairs(truth) do
        all = all + milliseconds
    end
    for name, milliseconds in pairs(truth) do
        near(ticks[name] * options.interval / all, milliseconds / all, options.tolerance)
    end
end

local function long_and_short()
    local steps = { { 'long', 4 } }
    for _ = 1, 40 do
        table.insert(steps, { false, 0.4 })
        table.insert(steps, { 'short', 0.1 })
    end
    return cycle(unpack(steps))
end

local tests = {}

-- At the shorter intervals, many a look falls due while the sampler is still busy with the last.
for interval, tolerance in pairs({ [1] = 0.03, [2] = 0.03, [10] = 0.015 }) do
    local options = { interval = interval, tolerance = tolerance, pause = 0.1, cost = 0.5, milliseconds = 3e5 }
    tests[('long work has its share beside short requests, at %d ms'):format(interval)] = function()
        expect_true_shares(options, long_and_short())
    end
    for _, length in ipairs({ 1, 5, 30 }) do
        tests[('system calls of %d ms have their share, at %d ms'):format(length, interval)] = function()
            expect_true_shares(options, cycle({ 'kernel', length }, { 'first', 2 }, { 'second', 2 }))
        end
    end
end

tests['long pauses take 2% of the time, and the samples still have all of the CPU'] = function()
    local ticks, truth, paused = simulate({ interval = 2, pause = 1, milliseconds = 6e4 }, cycle({ 'work', 5 }))
    near(paused, 0.02, 0.001)
    near(2 * ticks.work / truth.work, 1, 0.01)
end

tests['the CPU that too few samples have left over is counted, for no stack'] = function()
    local options = { interval = 10, pause = 0.1, cost = 400, milliseconds = 2000 }
    local ticks, truth = simulate(options, cycle({ 'work', 5 }))
    near(10 * (ticks.work + ticks.unseen), truth.work, 10)
    assert(ticks.unseen > ticks.work)
end

tests['counts a tick for each interval of CPU, however often it looks'] = function()
    for _, cost in ipairs({ 0, 10, 37 }) do
        local ticks, truth =
            simulate({ interval = 10, pause = 0, cost = cost, milliseconds = 37000 }, cycle({ 'work', 5 }))
        near(ticks.work, truth.work / 10, 4 + cost / 10)
    end
end

local function new_ledger()
    return Ledger.new(Pace.new(10, 0), 0, 0)
end

tests['gives no sample the CPU of a long time that nobody saw'] = function()
    local ticks, _, unseen = new_ledger():charge(5010, 0, 5010)
    equal(ticks .. ' ' .. unseen, '1 500')
end

tests['shares the CPU of a late look among the next samples, but not that of a long system call'] = function()
    local ledger, all, most = new_ledger(), 0, 0
    for now = 500, 1500, 10 do
        local ticks = ledger:charge(now, 0, now)
        all, most = all + ticks, math.max(most, ticks)
    end
    assert(all >= 148 and most <= 8, all .. ' ' .. most)
    near(ledger:charge(2000, 490, 2000), 50, 5)
end

-- At a tenth of its looks the thread is found at work, and each look is so `late`.
local function ticks_with_unseen_share(share, late)
    math.randomseed(1)
    local ledger, now, seen, unseen = new_ledger(), 0, 0, 0
    while now < 300000 do
        now = ledger.pace:next_look(now, 0) + late
        local cpu = now / 10 / (1 - share)
        if math.random() < 0.1 then
            local ticks, _, excess = ledger:charge(cpu, 0, now)
            seen, unseen = seen + ticks, unseen + excess
        else
            ledger:saw_asleep(now, cpu)
        end
    end
    return seen, unseen
end

tests['leaves nothing unattributed that looks miss only by chance'] = function()
    local seen, unseen = ticks_with_unseen_share(0, 0)
    assert(math.abs(seen - 3000) < 30 and unseen == 0, seen .. ' ' .. unseen)
end

tests['gives no sample the CPU of work that looks always miss'] = function()
    local seen, unseen = ticks_with_unseen_share(0.5, 0)
    assert(math.abs(seen - 3000) < 150 and math.abs(unseen - 3000) < 150, seen .. ' ' .. unseen)
end

tests['leaves nothing unattributed when every look is late'] = function()
    local seen, unseen = ticks_with_unseen_share(0, 35)
    assert(math.abs(seen - 3000) < 60 and unseen == 0, seen .. ' ' .. unseen)
end

return tests
