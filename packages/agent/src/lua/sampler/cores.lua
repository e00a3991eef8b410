-- Tells whether a runnable thread is on a core or waits for one. One that waits is not worth a stop: it shows where
-- it waits and not where it works, and it would lose its turn and be held until the sampler has had one.

local linux = require('ljprof.sampler.linux')

-- A thread that gets no core for this long is stalled, and then its stack is wanted after all.
local STARVED_MILLISECONDS = 50

-- The function takes a runnable thread as `threads.main` has just read it. It also tells whether that is starved.
return function(threads)
    local last, progress_at
    -- How many more times the thread has been given a core than it has left one, while it has none.
    local surplus_off_core = 0

    return function(thread, now)
        local left, taken_off = threads.main_switches()
        local previous = last
        last, progress_at = thread, previous and previous.cpu == thread.cpu and progress_at or now
        if not left or thread.turns == 0 then
            return true
        end
        thread.surplus = thread.turns - left - taken_off
        if
            previous
            and previous.turns == thread.turns
            and previous.surplus == thread.surplus
            and previous.cpu < thread.cpu
        then
            surplus_off_core = thread.surplus - 1
        end
        local is_on_a_core = thread.core ~= linux.C.sampler_getcpu() and thread.surplus > surplus_off_core
        local is_starved = now - progress_at > STARVED_MILLISECONDS
        return is_on_a_core or is_starved, is_starved
    end
end
