-- Tells whether a runnable thread is on a core or waits for one. One that waits is not worth a stop: it shows where
-- it waits and not where it works, and it would lose its turn and be held until the sampler has had one.

local bit, ffi = require('bit'), require('ffi')
local linux = require('ljprof.sampler.linux')

local C = linux.C

local SYS_SCHED_SETAFFINITY, SYS_SCHED_GETAFFINITY, MASK_BYTES = 203, 204, 128
-- A thread that gets no core for this long is stalled, and then its stack is wanted after all.
local STARVED_MILLISECONDS = 50

return function(threads)
    local allowed, mask = ffi.new('uint8_t[?]', MASK_BYTES), ffi.new('uint8_t[?]', MASK_BYTES)
    C.sampler_syscall(SYS_SCHED_GETAFFINITY, 0, ffi.cast('void *', MASK_BYTES), allowed, 0)
    local cores, avoided, last, progress_at = {}, nil, nil, nil
    -- How many more times the thread has been given a core than it has left one, while it has none.
    local surplus_off_core = 0

    -- On the thread's own core the sampler would take its time, and wake only where the thread gives way. If that is
    -- the only core, the call fails and changes nothing.
    function cores.avoid(core)
        if core ~= avoided and core < 8 * MASK_BYTES then
            ffi.copy(mask, allowed, MASK_BYTES)
            mask[core / 8] = bit.band(mask[core / 8], bit.bnot(2 ^ (core % 8)))
            C.sampler_syscall(SYS_SCHED_SETAFFINITY, 0, ffi.cast('void *', MASK_BYTES), mask, 0)
            avoided = core
        end
    end

    -- Takes a runnable thread as `threads.main` has just read it.
    function cores.is_worth_a_stop(thread, now)
        local is_on_our_core = thread.core == C.sampler_getcpu()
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
        return is_on_our_core or thread.surplus > surplus_off_core or now - progress_at > STARVED_MILLISECONDS
    end

    return cores
end
