-- Writes what a look at the main thread has found, and tells the ledger and the event loop of it.

local decode = require('ljprof.sampler.stack')
local frames_of = require('ljprof.sampler.frames')
local new_event_loop = require('ljprof.sampler.event_loop')
local snapshot = require('ljprof.sampler.snapshot')

local IDLE_CALLS = require('ljprof.sampler.system_calls').IDLE

-- The `last_sample` of `run` becomes that of the last look that saw anything, or false if the thread was idle.
return function(run)
    local samples, threads, pace, ledger = run.samples, run.threads, run.pace, run.ledger
    local outcomes, loop, idle_cpu = {}, new_event_loop(run.stalls, run.start, pace.interval), nil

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

    local function write_unseen(time, ticks)
        if ticks > 0 then
            local frames = frames_of(samples)
            samples:sample({ time = time - run.start, ticks = ticks, own = 0, state = 'C', frames = frames })
        end
    end

    local function see_idle(now, turned_at)
        run.last_sample = false
        loop.is_idle(now, turned_at)
    end

    function outcomes.of_stop(stop)
        local time, taken = stop.time, stop.taken
        if stop.is_idle then
            ledger:saw_asleep(time, stop.cpu)
            return see_idle(time, taken.turned_at)
        elseif not stop.is_working then
            local leaf = stop.was_asleep and '[blocked]' or '[waiting for a core]'
            return taken and taken.turned_at and write(time, taken, stop.queued, 0, 0, leaf)
        end
        local ticks, own, unseen = ledger:charge(stop.cpu, stop.worked_on, time)
        write_unseen(time, unseen)
        write(time, taken, stop.queued, ticks, own)
    end

    -- A thread that waits in the kernel shows its stack pointer, and is not stopped. Only a loop can stall.
    function outcomes.of_waiting(thread, now)
        local target = run.target
        local is_stopped = thread.state == 'T' or thread.state == 't'
        ledger:saw_asleep(now, thread.cpu)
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

    function outcomes.of_end()
        write_unseen(run.start + run.duration, ledger:close(run.thread and run.thread.cpu))
    end

    return outcomes
end
