-- One look at the main thread: it takes a snapshot, in the way that the thread's state calls for, and writes it.

local decode = require('ljprof.sampler.stack')
local frames_of = require('ljprof.sampler.frames')
local linux = require('ljprof.sampler.linux')
local new_cores = require('ljprof.sampler.cores')
local new_event_loop = require('ljprof.sampler.event_loop')
local new_nap = require('ljprof.sampler.nap')
local new_placement = require('ljprof.sampler.placement')
local new_stops = require('ljprof.sampler.stop')
local new_wakeups = require('ljprof.sampler.wakeups')
local own_process = require('ljprof.sampler.own_process')
local snapshot = require('ljprof.sampler.snapshot')

local IDLE_CALLS = require('ljprof.sampler.system_calls').IDLE

-- `run` has the `samples`, `stalls`, `threads`, `tracer`, `pace` and `target`, the time of the `start`, `attempt`, and
-- `wall` if waits count. Its `last_sample` becomes that of the last look that saw anything, or false if the thread was
-- idle.
return function(run)
    local samples, threads, tracer, pace = run.samples, run.threads, run.tracer, run.pace
    local loop, idle_cpu = new_event_loop(run.stalls, run.start, pace.interval), nil
    local works_in_bursts, stops = new_wakeups(threads, tracer, run.start), new_stops(run)
    local is_worth_a_stop, nap = new_cores(threads), new_nap(threads)
    local placement = new_placement(own_process.shorten_slice())

    local function is_in_scheduler(taken)
        return #taken.entries == 0 and (not taken.fiber or taken.fiber == run.target.fibers.scheduler)
    end

    local function describe(taken, leaf)
        local target = run.target
        local fiber = taken.fiber and target.fibers.name_of(taken.fiber)
        local is_read, stack = pcall(decode, target, taken)
        if not is_read then
            stack = stack ~= (target.objects or {}).FREED and error(stack, 0) or nil
        end
        if stack and taken.global and not leaf then
            stack.allocation = target.collector.marker(taken, stack)
        end
        run.jit.add(taken.global, not leaf and stack)
        return {
            state = stack and stack.state or 'C',
            fiber = samples:fiber(fiber),
            frames = frames_of(samples, target, taken, stack, leaf),
        }
    end

    -- `queued` is for how long the thread has been kept from running, as far as that is known.
    local function write(time, taken, queued, ticks, own, leaf)
        local ok, sample = run.attempt(describe, taken or {}, leaf)
        sample = ok and sample or { state = 'C', frames = frames_of(samples) }
        sample.time, sample.ticks, sample.own = time - run.start, ticks, own
        sample.turn = taken
            and taken.turned_at
            and loop.is_busy(time, taken.turned_at, is_in_scheduler(taken) and time - queued)
        samples:sample(sample)
        run.last_sample = sample
    end

    local function see_idle(now, turned_at)
        run.last_sample = false
        loop.is_idle(now, turned_at)
    end

    local function look_at_stopped(thread, stop)
        local time, taken = stop.time, stop.taken
        if stop.is_idle then
            pace:saw_asleep(time, stop.cpu)
            return see_idle(time, taken.turned_at)
        elseif not stop.is_working then
            local leaf = stop.was_asleep and '[blocked]' or '[waiting for a core]'
            return taken and taken.turned_at and write(time, taken, stop.queued, 0, 0, leaf)
        end
        local ticks, own, unseen = pace:charge(thread.cpu, stop.cpu, time)
        if unseen > 0 then
            samples:sample({
                time = time - run.start,
                ticks = unseen,
                own = 0,
                state = 'C',
                frames = frames_of(samples),
            })
        end
        write(time, taken, stop.queued, ticks, own)
    end

    -- A thread that waits in the kernel shows its stack pointer, and is not stopped. Only a loop can stall.
    local function look_at_waiting(thread, now)
        local target = run.target
        local is_stopped = thread.state == 'T' or thread.state == 't'
        pace:saw_asleep(now, thread.cpu)
        if not target.fibers and not run.wall or thread.cpu == idle_cpu and not is_stopped then
            return
        end
        local call, registers = threads.main_call()
        target.memory.forget()
        local taken = registers and snapshot.of_thread(target, registers, thread.stack_top)
        if not taken or threads.main_times() ~= thread.cpu then
            return
        elseif is_stopped then
            idle_cpu = nil
            write(now, taken, pace.interval / 2, 0, 0, '[stopped]')
        elseif IDLE_CALLS[call] and target.fibers and is_in_scheduler(taken) then
            idle_cpu = thread.cpu
            see_idle(now, taken.turned_at)
        else
            write(now, taken, 0, 0, 0, '[blocked]')
        end
    end

    -- Only Tarantool's event loop is known to take no harm from being woken.
    local function may_be_woken(thread)
        if not run.target.fibers or thread.state ~= 'S' then
            return run.target.fibers and thread.state == 'R'
        end
        local call, registers = threads.main_call()
        return not call or snapshot.is_idle(run.target, call, registers, thread.stack_top)
    end

    local function stop_and_look(thread, waking)
        local stop = stops.take(thread, waking)
        placement.avoid(thread.core)
        return stop and look_at_stopped(thread, stop)
    end

    -- The sampler takes the core at a moment of its own, so the thread stays as it was then.
    local function look_from_its_core(earlier)
        local waking = nap(true)
        if waking.is_prompt and waking.has_displaced then
            return stop_and_look(earlier, waking)
        end
        local thread, now = threads.main(), linux.now()
        if not thread then
            return
        elseif thread.state ~= 'R' then
            return look_at_waiting(thread, now)
        end
        waking.has_displaced = waking.has_displaced and thread.core == linux.C.sampler_getcpu()
        if is_worth_a_stop(thread, now) or waking.has_displaced then
            return stop_and_look(thread, waking)
        elseif waking.is_prompt then
            pace:saw_asleep(now, thread.cpu)
        end
    end

    -- A short request is over between the moment at which the thread is seen to run and the stop, so only long work
    -- would be sampled. A blind stop therefore comes whatever the thread does then, unless it still waits for a core.
    local function look_blindly(thread, is_running)
        nap()
        if is_running or thread.state ~= 'R' or select(3, threads.main_times()) ~= thread.turns then
            return stop_and_look(thread)
        end
    end

    return function(thread, now)
        local is_in_bursts, is_runnable = works_in_bursts(now), thread.state == 'R'
        if not is_runnable and not is_in_bursts then
            return look_at_waiting(thread, now)
        end
        local is_running = is_runnable and is_worth_a_stop(thread, now)
        stops.prepare(thread)
        -- On a crowded machine the sampler would otherwise displace the thread's clients, and their requests cease.
        if is_in_bursts and (not run.target.fibers or placement.is_crowded()) then
            placement.join(thread.core)
        else
            placement.avoid(thread.core)
        end
        if thread.core == linux.C.sampler_getcpu() then
            look_from_its_core(thread)
        elseif is_in_bursts and may_be_woken(thread) then
            look_blindly(thread, is_running)
        elseif is_running then
            stop_and_look(thread)
        elseif not is_runnable then
            look_at_waiting(thread, now)
        end
        placement.avoid(thread.core)
    end
end
