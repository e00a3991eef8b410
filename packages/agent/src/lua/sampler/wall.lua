-- Runs the census of waiting fibers beside the looks at the thread, for the options `wall` and `stacks`.

local frames_of = require('ljprof.sampler.frames')
local linux = require('ljprof.sampler.linux')
local new_census = require('ljprof.census')
local new_waiting = require('ljprof.sampler.waiting')
local refuse = require('ljprof.failure').refuse
local system = require('ljprof.system')

-- The census may take this share of one core, and up to this much more while the server's thread is idle.
local CPU_SHARE, IDLE_SHARE = 0.015, 0.05
-- For `stacks`, the fibers that have not been read after this long are estimated.
local STACKS_MILLISECONDS = 2000
local UNKNOWN = 'its list of fibers is not laid out in a way that the sampler knows'

local wall = {}

-- Refuses a Tarantool whose fibers cannot be read.
function wall.check(target)
    if target.fibers and not new_waiting(target) then
        refuse('denied', UNKNOWN)
    end
end

function wall.new(run, options)
    local census, target, due, costs, self = nil, nil, 0, { 0, 0 }, {}

    -- The time of the last round, and for how long the thread had been busy by then.
    local last

    -- A program that has just been launched has no fibers yet.
    local function has_census()
        if target ~= run.target then
            local source = run.target.fibers and new_waiting(run.target, options.own_fiber, run.looks.at_one_moment)
            census, target = source and new_census(source, run.samples), source and run.target
        end
        return census
    end

    function self.step(now)
        if options.stacks or now < due then
            return
        end
        local before = system.milliseconds('thread')
        if has_census() then
            run.target.memory.forget()
            census.round(now - run.start)
        end
        -- A round that has loaded symbols or names says little of the next, so the median of three counts.
        costs = { system.milliseconds('thread') - before, costs[1], costs[2] }
        local cost = costs[1] + costs[2] + costs[3] - math.min(unpack(costs)) - math.max(unpack(costs))
        local cpu, waited = run.threads.main_times()
        local busy = cpu + waited
        local idle = last and math.max(0, 1 - (busy - last.busy) / (now - last.time)) or 0
        last = { time = now, busy = busy }
        -- The steps are random, so that they cannot keep time with the program.
        due = now + cost / (CPU_SHARE + IDLE_SHARE * math.min(idle, 1 - run.looks.burden())) * (0.5 + math.random())
    end

    function self.finish(now)
        if options.stacks then
            local running = run.last_sample == nil and { frames = frames_of(run.samples) } or run.last_sample
            if running then
                run.samples:line('running %d', run.samples:stack(running.fiber or 0, running.frames))
            end
            return has_census()
                and census.write_all(function()
                    return linux.now() > now + STACKS_MILLISECONDS
                end)
        elseif run.reason ~= 'exit' and has_census() then
            run.target.memory.forget()
            census.round(now - run.start)
            census.write_still(now - run.start)
        end
        assert(census or not run.target.fibers or run.reason == 'exit', UNKNOWN)
    end

    return self
end

return wall
