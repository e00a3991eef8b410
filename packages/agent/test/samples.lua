local Pace = require('ljprof.sampler.pace')
local Samples = require('ljprof.samples')
local support = require('support')

local equal = support.equal

local function new_samples(options)
    local lines = {}
    return Samples.new(function(text)
        table.insert(lines, text)
    end, options or {}),
        function()
            return table.concat(lines)
        end
end

local function recurse(depth)
    if depth == 0 then
        coroutine.yield()
    end
    return 1 + recurse(depth - 1)
end

local function stack_of_depth(depth)
    local thread = coroutine.create(function()
        return 1 + recurse(depth - 3)
    end)
    coroutine.resume(thread)
    return require('ljprof.in_process.stacks')((new_samples()))(thread, 0)
end

local tests = {}

tests['keeps a stack of 512 frames whole'] = function()
    local frames = stack_of_depth(512)
    equal(#frames, 512)
    equal(table.concat(frames, ' '):find(' 0 '), nil)
end

tests['keeps both ends of a deeper stack, and marks the gap'] = function()
    for _, depth in ipairs({ 513, 514, 9000 }) do
        local frames = stack_of_depth(depth)
        equal(#frames, 513)
        equal(frames[501], Samples.LEFT_OUT)
        assert(frames[513] ~= frames[512] and frames[512] == frames[502])
    end
end

tests['defines a frame once, with no literal of its chunk and no address of its fiber'] = function()
    local samples, written = new_samples()
    equal(samples:lua_frame('return "secret"\n', 0, 0, 1), samples:lua_frame('return "other"\n', 0, 0, 1))
    equal(samples:fiber('http/203.0.113.7:40112'), samples:fiber('http/203.0.113.8:5'))
    equal(written(), "chunk 1 return '...'%0A\nfunction 1 1 0 1\nfiber 1 http/*\n")
end

tests['forgets its names rather than grow, and then defines them again'] = function()
    local samples = new_samples()
    local first = samples:named_frame('builtin', 'first')
    for index = 1, 100000 do
        samples:named_frame('builtin', 'f' .. index)
    end
    assert(samples.remembered_bytes < 5 * support.MIB and samples:named_frame('builtin', 'first') > first)
end

tests['counts a tick for each interval of CPU, however often it looks'] = function()
    for _, step in ipairs({ 1, 10, 37 }) do
        local pace, ticks = Pace.new(10, 0, 0), 0
        for cpu = step, 37000, step do
            ticks = ticks + pace:charge(cpu, cpu, cpu)
        end
        assert(math.abs(ticks - 3700) <= 2, ticks)
    end
end

tests['gives no sample the CPU of a long time that nobody saw'] = function()
    local ticks, _, unseen = Pace.new(10, 0, 0):charge(5000, 5010, 5010)
    equal(ticks .. ' ' .. unseen, '1 500')
end

tests['shares the CPU of a late look among the next samples, but not that of a long system call'] = function()
    local pace, all, most = Pace.new(10, 0, 0), 0, 0
    for now = 500, 1500, 10 do
        local ticks = pace:charge(now, now, now)
        all, most = all + ticks, math.max(most, ticks)
    end
    assert(all >= 148 and most <= 8, all .. ' ' .. most)
    assert(pace:charge(1510, 2000, 2000) >= 48)
end

-- At a tenth of its looks the thread is found at work, and each look is `step` ms after the last.
local function ticks_with_unseen_share(share, step)
    local pace, cpu, seen, unseen = Pace.new(10, 0, 0), 0, 0, 0
    math.randomseed(1)
    for now = step, 300000, step do
        cpu = cpu + step / 10 / (1 - share)
        if math.random() < 0.1 then
            local ticks, _, excess = pace:charge(cpu, cpu, now)
            seen, unseen = seen + ticks, unseen + excess
        else
            pace:saw_asleep(now, cpu)
        end
    end
    return seen, unseen
end

tests['leaves nothing unattributed that looks miss only by chance'] = function()
    local seen, unseen = ticks_with_unseen_share(0, 10)
    assert(math.abs(seen - 3000) < 30 and unseen == 0, seen .. ' ' .. unseen)
end

tests['gives no sample the CPU of work that looks always miss'] = function()
    local seen, unseen = ticks_with_unseen_share(0.5, 10)
    assert(math.abs(seen - 3000) < 150 and math.abs(unseen - 3000) < 150, seen .. ' ' .. unseen)
end

tests['leaves nothing unattributed when every look is late'] = function()
    local seen, unseen = ticks_with_unseen_share(0, 40)
    assert(math.abs(seen - 3000) < 60 and unseen == 0, seen .. ' ' .. unseen)
end

tests['looks less often once its pauses pass 2% of the time'] = function()
    for pause, looks in pairs({ [0.1] = 6000, [1] = 1200 }) do
        local pace, now = Pace.new(10, 0, 0), 0
        while now < 60000 do
            now = pace:next_look(now, 0) + pause
            pace:add_pause(pause)
        end
        assert(math.abs(pace.count / looks - 1) < 0.03, pace.count)
    end
end

tests['looks less often where all of its work holds up the server'] = function()
    for work, looks in pairs({ [0.1] = 6000, [0.3] = 4000, [50] = 3000 }) do
        local pace, now, count = Pace.new(10, 0, 0), 0, 0
        while now < 60000 do
            now, count = pace:next_look(now, work), count + 1
        end
        assert(math.abs(count / looks - 1) < 0.03, count)
    end
end

return tests
