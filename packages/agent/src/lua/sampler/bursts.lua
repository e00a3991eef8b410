-- Tells whether a thread works in many bursts, by how often it goes to sleep, and whether they are short.

-- An idle Tarantool wakes about 130 times a second, for its coarse clock and for the agent.
local OFTEN_IN_A_MILLISECOND, WINDOW_MILLISECONDS = 0.2, 100
-- A stop from another core lands some 20 microseconds after the sampler wakes, which is much of a shorter burst.
local SHORT_MILLISECONDS = 0.5

-- After each `update`, the result says whether the bursts `are_many`, whether they also `are_short`, and for
-- what share of the time the thread is `busy`.
return function(threads, tracer, start, start_cpu)
    local function own_sleeps()
        return (threads.main_switches() or 0) - tracer.switches
    end
    local bursts, since, sleeps, cpu, rate = { busy = 1 }, start, own_sleeps(), start_cpu, 0

    -- The rate falls by half in each window, so a lull does not end the bursts at once.
    function bursts.update(now, cpu_now)
        if now >= since + WINDOW_MILLISECONDS then
            local count = own_sleeps() - sleeps
            rate = math.max(count / (now - since), rate / 2)
            bursts.are_many = rate > OFTEN_IN_A_MILLISECOND
            bursts.are_short = bursts.are_many and cpu_now - cpu < SHORT_MILLISECONDS * count
            bursts.busy = (cpu_now - cpu) / (now - since)
            since, sleeps, cpu = now, sleeps + count, cpu_now
        end
    end

    return bursts
end
