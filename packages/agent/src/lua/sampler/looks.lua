-- One look at the main thread: it decides from where to look, and whether to stop the thread.

local linux = require('ljprof.sampler.linux')
local new_bursts = require('ljprof.sampler.bursts')
local new_chances = require('ljprof.sampler.chances')
local new_cores = require('ljprof.sampler.cores')
local new_freezer = require('ljprof.sampler.freezer')
local new_nap = require('ljprof.sampler.nap')
local new_outcomes = require('ljprof.sampler.outcomes')
local new_placement = require('ljprof.sampler.placement')
local new_quota = require('ljprof.sampler.quota')
local new_stops = require('ljprof.sampler.stop')
local snapshot = require('ljprof.sampler.snapshot')
local system = require('ljprof.system')

-- A thread that is less busy is stopped too seldom for a trial copy to be worth its cost.
local IDLE = 0.01
-- From the time of a look until all is ready for its stop.
local READY_MILLISECONDS = 0.3

-- `run` has the `samples`, `stalls`, `threads`, `tracer`, `pace`, `ledger`, `jit` and `target`, the time of the
-- `start`, `attempt`, and `wall` if waits count.
return function(run)
    local looks, threads, outcomes, freezer = {}, run.threads, new_outcomes(run), new_freezer()
    local stops = new_stops(run, freezer)
    local bursts, own_cpu = new_bursts(threads, run.tracer, run.start, run.ledger.cpu), 0
    local is_worth_a_stop, placement = new_cores(threads), new_placement(run, bursts)
    local used_up_quota = new_quota()
    local nap, chances, freezes = new_nap(threads, freezer), new_chances(), true

    -- Only Tarantool's event loop is known to take no harm from being woken.
    local function may_be_woken(thread)
        if not run.target.fibers then
            return false
        elseif thread.state ~= 'S' then
            return thread.state == 'R'
        end
        local call, registers = threads.main_call()
        return not call or snapshot.is_idle(run.target, call, registers, thread.stack_top)
    end

    -- A thread that is let go on the sampler's core takes another if one is idle, and the sampler must not follow.
    local function leave(thread)
        placement.avoid((thread.core == linux.C.sampler_getcpu() and threads.main() or thread).core)
    end

    local function stop_and_look(thread, how)
        local stop = stops.take(thread, how)
        leave(thread)
        if stop then
            outcomes.of_stop(stop)
        end
        if stop and how.freezes then
            -- A freezer that is refused may get the core when short work ends, and the thread is then found asleep.
            local was_refused = freezer.was_refused()
            if was_refused or stop.is_working then
                chances.note(not was_refused)
            end
        end
        return stop
    end

    -- The nap has not ended by taking the thread's place at once. On the `vacant` core it has begun only since.
    local function look_after_all(waking, vacant)
        local thread, now = threads.main(), linux.now()
        if not thread then
            return
        elseif thread.state ~= 'R' then
            freezer.thaw()
            return outcomes.of_waiting(thread, now)
        end
        waking.has_displaced = waking.has_displaced and thread.core == waking.core
        if is_worth_a_stop(thread, now) and thread.core ~= vacant or waking.has_displaced then
            return stop_and_look(thread, { waking = waking })
        elseif waking.is_prompt then
            run.ledger:saw_asleep(now, thread.cpu)
        end
    end

    -- The sampler or its freezer takes the core at a moment of its own, so the thread stays as it was then.
    local function look_on_waking(thread)
        local waking, vacant = nap.take_with_freezer(thread.core)
        local has_displaced = waking.has_displaced
        local was_frozen = has_displaced and waking.is_prompt
        local stop
        if was_frozen then
            stop = stop_and_look(thread, { waking = waking })
        else
            stop = look_after_all(waking, vacant)
        end
        freezer.thaw()
        if has_displaced or stop and stop.is_working then
            chances.note(was_frozen or not has_displaced and not freezer.was_refused())
        end
    end

    -- A short request is over between the moment at which the thread is seen to run and the stop, so only long work
    -- would be sampled. A blind stop therefore comes whatever the thread does then, unless it still waits for a core.
    local function look_blindly(thread, is_running)
        nap.take()
        if is_running or thread.state ~= 'R' or select(3, threads.main_times()) ~= thread.turns then
            return stop_and_look(thread, {})
        end
    end

    -- A stop comes a while after the thread was seen, and would never meet the start of its work. So a thread that was
    -- not running then has until the same moment to begin.
    local function look_if_it_runs(thread, now, was_running)
        local function is_running(frozen)
            if frozen and threads.main_times() > frozen.cpu_before then
                return true
            end
            local later = threads.main()
            -- It would have been frozen if it ran on that core, and the kernel counts finely enough to tell.
            return later
                and later.state == 'R'
                and not (frozen and later.core == thread.core and later.turns > 0)
                and (was_running or later.turns ~= thread.turns)
        end
        if not stop_and_look(thread, { freezes = freezes, is_wanted = is_running }) and thread.state ~= 'R' then
            outcomes.of_waiting(thread, now)
        end
    end

    -- On a server of short requests, calls `copy` at a random moment, while no fiber can move. `prepare` finds the
    -- pages that it needs. A thread that is blocked is not stopped for that.
    function looks.at_one_moment(prepare, copy)
        local thread, memory = bursts.are_short and threads.main(), run.target.memory
        if not thread then
            return false
        end
        local may_stop = may_be_woken(thread)
        local function copy_afresh()
            memory.refresh()
            copy()
        end
        memory.forget()
        prepare()
        placement.approach(thread.core)
        local waking = nap.take_with_freezer(thread.core, true)
        if not (may_stop and stops.take(thread, { waking = waking, copy = copy_afresh })) then
            copy_afresh()
        end
        freezer.thaw()
        leave(thread)
        return true
    end

    function looks.next_time(now)
        local before = own_cpu
        own_cpu = system.milliseconds('thread')
        local quota = used_up_quota(now)
        local work = (quota and 1 or placement.burden()) * (own_cpu - before)
        local due = run.pace:next_look(now, work, placement.has_one_core and math.min(1, quota or 1) or quota)
        freezes = chances.is_worth_a_try()
        -- On a crowded machine, setting the timer may cost the thread its turn. That must not be just before the stop.
        if run.thread and freezes and run.thread.core ~= linux.C.sampler_getcpu() then
            local lead = READY_MILLISECONDS + (bursts.are_many and nap.length() or 0)
            freezer.plan(run.thread.core, math.max(due, now) + lead)
        end
        return due
    end

    function looks.take(thread, now)
        bursts.update(now, thread.cpu)
        local is_running, is_starved = false, false
        if thread.state == 'R' then
            is_running, is_starved = is_worth_a_stop(thread, now)
        end
        -- On the only core, the thread would wait for the trial copy too.
        if bursts.busy > IDLE and not placement.has_one_core then
            stops.prepare(thread)
        end
        placement.approach(thread.core)
        if thread.core == linux.C.sampler_getcpu() or bursts.are_many and freezes and placement.is_crowded() then
            look_on_waking(thread)
        elseif bursts.are_many and not freezes and may_be_woken(thread) then
            look_blindly(thread, is_running)
        elseif is_starved then
            stop_and_look(thread, {})
        else
            if bursts.are_many and not freezes then
                nap.take()
            end
            look_if_it_runs(thread, now, is_running)
        end
        leave(thread)
    end

    looks.burden, looks.finish = placement.burden, outcomes.of_end

    return looks
end
