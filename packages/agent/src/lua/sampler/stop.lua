-- Stops the main thread, copies what a sample needs, and lets it go.

local gc_state = require('ljprof.gc_state')
local linux = require('ljprof.sampler.linux')
local new_freezer = require('ljprof.sampler.freezer')
local snapshot = require('ljprof.sampler.snapshot')

-- A frozen thread that was off its core for no longer than this has waited only for the sampler.
local MOST_FROZEN_MILLISECONDS = 0.25

return function(run)
    local threads, tracer, pace, freezer = run.threads, run.tracer, run.pace, new_freezer()
    local stops, last_working = {}, { ip = 0, sp = 0 }
    -- To stop and restart the collector would begin a new cycle at each stop.
    local own_collector = gc_state.of(coroutine.create(new_freezer))

    local function copy_thread(thread, stop, registers)
        local target = run.target
        if stop.is_idle then
            target.memory.forget()
            return { turned_at = target.fibers.turned_at() }
        end
        target.memory.refresh()
        last_working.ip, last_working.sp = registers.ip, registers.sp
        return snapshot.of_thread(target, registers, thread.stack_top)
    end

    local function hold(thread, waking, frozen_at, copy)
        local cpu_before, waited_before, turns_before = threads.main_times()
        local registers = tracer:registers_at_stop(thread.core ~= linux.C.sampler_getcpu())
        if not registers then
            return nil
        end
        local cpu, waited, turns = threads.main_times()
        local stop = { cpu = cpu, queued = waited - waited_before, was_asleep = tracer.was_asleep }
        -- A thread that had no core shows where it works only if the sampler took that core. One that was not
        -- prompt may have got it because of the very system call that it finds the thread in.
        local was_displaced = waking and waking.has_displaced and (waking.is_prompt or not tracer.system_call)
        local is_in_loop = tracer.was_asleep
            and snapshot.is_idle(run.target, tracer.system_call, registers, thread.stack_top)
        stop.is_idle = is_in_loop and not was_displaced
        local delay = tracer.stopped_at - tracer.interrupted_at
        local had_core = turns == turns_before
            or frozen_at and math.max(stop.queued, delay - (cpu - cpu_before)) < MOST_FROZEN_MILLISECONDS
        stop.is_working = was_displaced or not tracer.was_asleep and had_core
        if stop.is_idle then
            -- Going back to sleep will take it about as much CPU again.
            pace:forgive(2 * (cpu - cpu_before))
        end
        local ok, taken = run.attempt(copy, thread, stop, registers)
        stop.taken = ok and taken or nil
        stop.time = linux.now()
        tracer:release(is_in_loop)

        -- Until it stopped, the thread may have waited for a core or worked in the kernel, and was not held.
        local unheld = (had_core and 0 or stop.queued) + (delay > 1 and cpu - thread.cpu or 0)
        local held_from = frozen_at or waking and waking.has_displaced and waking.woke_at or tracer.interrupted_at
        pace:add_pause(stop.time - held_from - math.min(delay, unheld))
        return stop
    end

    -- A trial copy, with the last sample's registers, warms the processor's caches. It also finds most of the pages
    -- that the real one needs, which one system call then reads again.
    function stops.prepare(thread)
        run.target.memory.forget()
        pcall(snapshot.of_thread, run.target, last_working, thread.stack_top)
    end

    -- Gives nil if there was no stop. Otherwise it gives the `time`, the snapshot as `taken` if it could be read, the
    -- thread's `cpu`, for how long it was `queued` for a core, and whether it `was_asleep`, `is_idle` or `is_working`.
    -- In `how`, `waking` is what a nap on the thread's core gave. `is_wanted` is asked at the last moment, and a `copy`
    -- is called in place of taking the snapshot.
    function stops.take(thread, how)
        return own_collector.stand_still(function()
            local frozen_at = thread.core ~= linux.C.sampler_getcpu() and freezer.freeze(thread.core)
            local is_asked = (not how.is_wanted or how.is_wanted()) and tracer:interrupt()
            freezer.thaw()
            return is_asked and hold(thread, how.waking, frozen_at, how.copy or copy_thread)
        end)
    end

    return stops
end
