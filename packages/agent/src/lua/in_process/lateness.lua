-- Finds stalls from inside the process. The watcher fiber sleeps for a few milliseconds at a time, so the event
-- loop's clock moves between two of its turns by about as long as the loop did not turn.

-- How often the thread's wait for a core is read, and the least time off the CPU that is told of, in milliseconds.
local WAIT_READ_STEP, LEAST_OFF_CPU = 20, 10

return function(recording, samples, stalls)
    local system = recording.system
    local last_turn, last_time, last_cpu, last_wait, wait_due

    local function wait_for_core()
        return ((system.read_file('/proc/self/schedstat', 100) or ''):match('^%d+ (%d+)') or 0) / 1e6
    end

    -- No tick falls while the thread is off the CPU, so nothing shows where that was. The watcher may run first in a
    -- turn or last, so the time since it last ran lies partly in its last turn and partly in this one.
    local function write_off_cpu(turn, now, milliseconds)
        local leaf = wait_for_core() - last_wait > milliseconds / 2 and '[waiting for a core]' or '[blocked]'
        local late = milliseconds * math.min(1, (now - turn) / (now - last_time))
        for _, part in ipairs({ { last_turn, milliseconds - late }, { turn, late } }) do
            if part[2] >= LEAST_OFF_CPU then
                samples:line(
                    'off %.1f %.1f %d',
                    part[1],
                    part[2],
                    samples:stack(0, { samples:named_frame('marker', leaf) })
                )
            end
        end
    end

    local function note_turn()
        local turn, cpu = system.fiber.clock() * 1e3 - recording.steady_start, system.milliseconds('thread')
        local now = system.milliseconds('steady') - recording.steady_start
        if last_turn then
            local off_cpu = now - last_time - (cpu - last_cpu)
            if off_cpu >= LEAST_OFF_CPU then
                write_off_cpu(turn, now, off_cpu)
            end
            stalls:ended(last_turn, turn)
        end
        if not wait_due or now >= wait_due then
            last_wait, wait_due = wait_for_core(), now + WAIT_READ_STEP
        end
        last_turn, last_time, last_cpu = turn, now, cpu
    end

    -- A stall may begin before the watcher has first run.
    note_turn()
    return note_turn
end
