-- Stops the main thread, copies what a sample needs, and lets it go.

local linux = require('ljprof.sampler.linux')
local snapshot = require('ljprof.sampler.snapshot')
local system = require('ljprof.system')
local system_calls = require('ljprof.sampler.system_calls')

local SLACK_MILLISECONDS, LATE_MILLISECONDS = 0.05, 0.4
local SHORTEST_NAP_MILLISECONDS, NAP_RANGE_MILLISECONDS = 0.2, 0.6

-- The function gives nil if there was no stop. Otherwise it gives the `time`, the snapshot as `taken` if it could be
-- read, the thread's `cpu`, for how long it was `queued` for a core, and whether it `is_idle` or `is_working`.
return function(run)
    local threads, tracer, pace = run.threads, run.tracer, run.pace
    local last_working = { ip = 0, sp = 0 }

    -- A thread that had no core when it was asked to stop shows where it works only if the sampler took that core.
    -- Otherwise it was waiting already, or has only just woken. And a sampler that is late may have got its core
    -- because of the very system call that it finds the thread in.
    local function was_displaced(queued, woke_at, due)
        local call, is_late = tracer.system_call, tracer.interrupted_at > due + LATE_MILLISECONDS
        return queued <= tracer.stopped_at - woke_at + SLACK_MILLISECONDS
            and not system_calls.SLEEPING[call]
            and not (is_late and call < 2 ^ 32)
            and (threads.main() or {}).core == linux.C.sampler_getcpu()
    end

    local function hold(thread, woke_at, due)
        local target = run.target
        local cpu_before, waited_before, turns_before = threads.main_times()
        local registers = tracer:registers_at_stop(thread.core ~= linux.C.sampler_getcpu())
        if not registers then
            return nil
        end
        local cpu, waited, turns = threads.main_times()
        local stop = { cpu = cpu, queued = waited - waited_before }
        stop.is_idle = target.fibers and tracer.was_asleep and snapshot.is_on_main(registers.sp, thread.stack_top)
        if stop.is_idle then
            -- Going back to sleep will take it about as much CPU again.
            pace:forgive(2 * (cpu - cpu_before))
            target.memory.forget()
            stop.taken = { turned_at = target.fibers.turned_at() }
        else
            stop.is_working = not tracer.was_asleep
                and (turns == turns_before or was_displaced(stop.queued, woke_at, due))
            target.memory.refresh()
            local ok, taken = run.attempt(snapshot.of_thread, target, registers, thread.stack_top)
            stop.taken, last_working.ip, last_working.sp = ok and taken or nil, registers.ip, registers.sp
        end
        stop.time = linux.now()
        tracer:release(stop.is_idle)

        -- Until it stopped, the thread may have waited for a core or worked in the kernel, and was not held.
        local delay = tracer.stopped_at - tracer.interrupted_at
        local unheld = stop.queued + (delay > 1 and cpu - thread.cpu or 0)
        pace:add_pause(stop.time - tracer.stopped_at + math.max(0, delay - unheld))
        return stop
    end

    -- A short request is over between the moment at which the thread is seen to run and the stop, so only long work
    -- would be sampled. A blind stop therefore comes at a moment of its own, whatever the thread does then; but not if
    -- it `has_no_core` and still has none. The nap before it lets the programs that the sampler has displaced catch up.
    return function(thread, woke_at, is_blind, has_no_core)
        local due = pace.due
        -- A trial copy, with the last sample's registers, warms the processor's caches. It also finds most of the
        -- pages that the real one needs, which one system call then reads again.
        run.target.memory.forget()
        pcall(snapshot.of_thread, run.target, last_working, thread.stack_top)
        if is_blind then
            local nap = SHORTEST_NAP_MILLISECONDS + NAP_RANGE_MILLISECONDS * math.random()
            due = linux.now() + nap
            system.sleep(nap)
            woke_at = linux.now()
        end
        if has_no_core and select(3, threads.main_times()) == thread.turns then
            return nil
        end
        collectgarbage('stop')
        local stop = tracer:interrupt() and hold(thread, woke_at, due)
        collectgarbage('restart')
        return stop
    end
end
