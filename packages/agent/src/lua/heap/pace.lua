-- Cuts the walk into slices. The walk is a coroutine, which yields when its time is used up or its output is full.

local coroutines = require('ljprof.heap.coroutines')

-- The clock is read once for this many small steps, each of a few microseconds.
local STEPS_UNTIMED = 16
local MOST_OVERRUN_MILLISECONDS = 3

return function(system, output)
    local pace, clock, length, deadline, full, steps = { slices = 0 }, 'steady', 0, 0, 0, 0

    function pace.begin_slice(milliseconds)
        pace.slices, clock, length, full = pace.slices + 1, 'steady', milliseconds, output.piece
        deadline = system.milliseconds(clock) + milliseconds
    end

    -- Lets this slice go on for that much of the thread's own time, however much it writes.
    function pace.prolong(milliseconds)
        clock, full = 'thread', math.huge
        deadline = system.milliseconds(clock) + milliseconds
    end

    function pace.share_used()
        return math.min(1 - (deadline - system.milliseconds(clock)) / length, 1)
    end

    function pace.is_over()
        return system.milliseconds(clock) >= deadline
    end

    -- Only what must be done at once may overrun a slice, and by no more than this.
    function pace.is_long_over()
        return system.milliseconds(clock) >= deadline + MOST_OVERRUN_MILLISECONDS
    end

    pace.next_slice = coroutines.yield

    function pace.pause()
        if output.length >= full or pace.is_over() then
            coroutines.yield()
        end
    end

    function pace.pause_at_times()
        steps = (steps + 1) % STEPS_UNTIMED
        return steps == 0 and pace.pause()
    end

    return pace
end
