-- Stops the main thread, copies what a sample needs, and lets it go.

local gc_state = require('ljprof.gc_state')
local linux = require('ljprof.sampler.linux')
local snapshot = require('ljprof.sampler.snapshot')

-- A stop, or a turn of the freezer's, takes less.
local BRIEF_MILLISECONDS = 0.1

return function(run, freezer)
    local threads, tracer, pace = run.threads, run.tracer, run.pace
    local stops, last_working = {}, { ip = 0, sp = 0 }
    -- To stop and restart the collector would begin a new cycle at each stop.
    local own_collector = gc_state.of(coroutine.create(function() end))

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

    -- Until it stopped, the thread may have waited for a core or worked in the kernel, and was not held. If the sampler
    -- has taken its core, it is held from that time, and its CPU then is known exactly.
    local function pause_of(thread, stop, taken_at)
        local unheld = stop.queued
        if taken_at then
            unheld = stop.delay > BRIEF_MILLISECONDS and unheld + stop.ran or 0
        elseif stop.delay > 1 then
            unheld = unheld + stop.cpu - thread.cpu
        end
        return stop.time - (taken_at or tracer.interrupted_at) - math.min(stop.delay, unheld)
    end

    -- A thread that had no core shows where it works only if the sampler took that core.
    local function judge(stop, is_in_loop, waking, frozen)
        -- One that was not prompt may have got it because of the very system call that it finds the thread in.
        local was_displaced = waking and waking.has_displaced and (waking.is_prompt or not tracer.system_call)
        -- A freezer that could not take the core may get it for a moment as the thread stops. After a nap, the
        -- thread has just been seen on its core. Otherwise all of the delay must be explained.
        local away = waking and stop.queued or math.max(stop.queued, stop.delay - stop.ran)
        local was_away_briefly = not (frozen or waking and waking.has_displaced) and away < BRIEF_MILLISECONDS
        local had_core = stop.was_frozen or stop.has_kept_core or was_away_briefly
        stop.is_idle = is_in_loop and not was_displaced
        stop.is_working = was_displaced or had_core and not stop.was_asleep
    end

    local function hold(thread, waking, frozen, copy)
        local cpu_before, waited_before, turns_before = threads.main_times()
        local registers = tracer:registers_at_stop(thread.core ~= linux.C.sampler_getcpu())
        if not registers then
            return nil
        end
        local cpu, waited, turns = threads.main_times()
        local stop = {
            cpu = cpu,
            ran = cpu - cpu_before,
            queued = waited - waited_before,
            delay = tracer.stopped_at - tracer.interrupted_at,
            has_kept_core = turns == turns_before,
            was_asleep = tracer.was_asleep,
            -- A thread's CPU is brought up to date when it loses its core, which tells whether it had one.
            was_frozen = frozen and cpu_before > frozen.cpu_before,
        }
        local is_in_loop = stop.was_asleep
            and snapshot.is_idle(run.target, tracer.system_call, registers, thread.stack_top)
        judge(stop, is_in_loop, waking, frozen)
        local ok, taken = run.attempt(copy, thread, stop, registers)
        stop.time = linux.now()
        tracer:release(is_in_loop)

        stop.taken, stop.worked_on = ok and taken or nil, math.min(stop.delay - stop.queued, stop.ran)
        local taken_at = stop.was_frozen and frozen.at or waking and waking.has_displaced and waking.woke_at
        pace:add_pause(pause_of(thread, stop, taken_at))
        if stop.is_idle then
            -- Going back to sleep will take it about as much CPU again.
            run.ledger:forgive(2 * stop.ran)
        end
        return stop
    end

    -- A trial copy, with the last sample's registers, warms the processor's caches. It also finds most of the pages
    -- that the real one needs, which one system call then reads again.
    function stops.prepare(thread)
        run.target.memory.forget()
        pcall(snapshot.of_thread, run.target, last_working, thread.stack_top)
    end

    -- Gives nil if there was no stop. Otherwise it gives the `time`, the snapshot as `taken` if it could be read, the
    -- thread's `cpu`, for how long it `worked_on` in the kernel and was `queued` for a core, and whether it
    -- `was_asleep`, `was_frozen`, `is_idle` or `is_working`. In `how`, `waking` is what a nap with the freezer gave,
    -- and `freezes` asks the freezer now. `is_wanted` is asked at the last moment, with what that gave. A `copy` is
    -- called in place of taking the snapshot.
    function stops.take(thread, how)
        return own_collector.stand_still(function()
            local frozen = how.freezes and freezer.freeze(thread.core, threads.main_times)
            local is_asked = (not how.is_wanted or how.is_wanted(frozen)) and tracer:interrupt()
            freezer.thaw()
            return is_asked and hold(thread, how.waking, frozen, how.copy or copy_thread)
        end)
    end

    return stops
end
