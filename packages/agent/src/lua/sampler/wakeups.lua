-- Tells whether a thread works in many short bursts, by how often it goes to sleep of its own accord.

-- An idle Tarantool wakes about 130 times a second, for its coarse clock and for the agent.
local OFTEN_IN_A_MILLISECOND, WINDOW_MILLISECONDS = 0.2, 100

return function(threads, tracer, start)
    local function own_sleeps()
        return (threads.main_switches() or 0) - tracer.switches
    end
    local since, sleeps, rate = start, own_sleeps(), 0

    -- The rate falls by half in each window, so a lull does not end the bursts at once.
    return function(now)
        if now >= since + WINDOW_MILLISECONDS then
            local before = sleeps
            sleeps = own_sleeps()
            since, rate = now, math.max((sleeps - before) / (now - since), rate / 2)
        end
        return rate > OFTEN_IN_A_MILLISECOND
    end
end
