-- Whether a stop counts as a sample of work, for what older schedulers do. The thread and its tracer are fakes.

local equal = require('support').equal
local new_stops = require('ljprof.sampler.stop')

local function nothing() end

-- The thread loses its core once before it stops, and waits for `queued` milliseconds.
local function is_working(waking, queued, system_call)
    local times = { { 100, 5, 7 }, { 100.01, 5 + queued, 8 } }
    local tracer = { interrupted_at = 0, stopped_at = queued + 0.15, system_call = system_call, release = nothing }
    function tracer.interrupt()
        return true
    end
    function tracer.registers_at_stop()
        return {}
    end
    local threads = {}
    function threads.main_times()
        return unpack(table.remove(times, 1))
    end
    local run = { tracer = tracer, threads = threads, pace = { add_pause = nothing }, attempt = pcall }
    local stops = new_stops(run, { thaw = nothing })
    return stops.take({ core = 0, cpu = 100 }, { waking = waking, copy = nothing }).is_working or false
end

local tests = {}

tests['a thread works if the freezer gets its core only for a moment, as it stops'] = function()
    equal(is_working({ has_displaced = false, is_prompt = true }, 0.03), true)
end

tests['a thread that has long waited for a core does not work'] = function()
    equal(is_working({ has_displaced = false, is_prompt = true }, 3), false)
end

tests['a system call that has given the sampler its core is no sample'] = function()
    local waking = { has_displaced = true, is_prompt = false, woke_at = 0 }
    equal(is_working(waking, 0.03, 1), false)
    equal(is_working(waking, 0.03, false), true)
end

return tests
