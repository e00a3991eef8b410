-- Finds stalls from inside the process. The watcher fiber sleeps for a millisecond at a time, so the event loop's clock
-- moves between two of its turns by as long as the loop did not turn.

-- How often the thread's wait for a core is read, and the least time off the CPU that is told of, in milliseconds.
local WAIT_READ_STEP, LEAST_OFF_CPU = 20, 10

return function(recording, samples, stalls)
    local system = recording.system
    local last_turn, last_cpu, last_wait, wait_due

    local function wait_for_core()
        return ((system.read_file('/proc/self/schedstat', 100) or ''):match('^%d+ (%d+)') or 0) / 1e6
    end

    -- No tick falls while the thread is off the CPU, so nothing shows where that was.
    local function write_off_cpu(turn, milliseconds)
        local leaf = wait_for_core() - last_wait > milliseconds / 2 and '[waiting for a core]' or '[blocked]'
        samples:line('off %.1f %.1f %d', turn, milliseconds, samples:stack(0, { samples:named_frame('marker', leaf) }))
    end

    return function()
        local turn, cpu = system.fiber.clock() * 1e3 - recording.steady_start, system.milliseconds('thread')
        if last_turn then
            local off_cpu = turn - last_turn - (cpu - last_cpu)
            if off_cpu >= LEAST_OFF_CPU then
                write_off_cpu(last_turn, off_cpu)
            end
            stalls:ended(last_turn, turn)
        end
        if not wait_due or turn >= wait_due then
            last_wait, wait_due = wait_for_core(), turn + WAIT_READ_STEP
        end
        last_turn, last_cpu = turn, cpu
    end
end
