-- Tells whether a thread works in many bursts, by how often it goes to sleep, and whether they are short.

-- An idle Tarantool wakes about 130 times a second, for its coarse clock and for the agent.
local OFTEN_IN_A_MILLISECOND, WINDOW_MILLISECONDS = 0.2, 100
-- A stop from another core lands some 20 microseconds after the sampler wakes, which is much of a shorter burst.
local SHORT_MILLISECONDS = 0.5

return function(threads, tracer, start, start_cpu)
    local function own_sleeps()
        return (threads.main_switches() or 0) - tracer.switches
    end
    local since, sleeps, cpu, rate, is_short = start, own_sleeps(), start_cpu, 0, false

    -- The rate falls by half in each window, so a lull does not end the bursts at once.
    return function(now, cpu_now)
        if now >= since + WINDOW_MILLISECONDS then
            local before = sleeps
            sleeps = own_sleeps()
            is_short = cpu_now - cpu < SHORT_MILLISECONDS * (sleeps - before)
            since, cpu, rate = now, cpu_now, math.max((sleeps - before) / (now - since), rate / 2)
        end
        return rate > OFTEN_IN_A_MILLISECOND, is_short
    end
end
