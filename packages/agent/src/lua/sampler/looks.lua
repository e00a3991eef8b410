-- One look at the main thread: it takes a snapshot, in the way that the thread's state calls for, and writes it.

local decode = require('ljprof.sampler.stack')
local frames_of = require('ljprof.sampler.frames')
local new_event_loop = require('ljprof.sampler.event_loop')
local new_stop = require('ljprof.sampler.stop')
local new_wakeups = require('ljprof.sampler.wakeups')
local snapshot = require('ljprof.sampler.snapshot')

local IDLE_CALLS = require('ljprof.sampler.system_calls').IDLE

-- `run` has the `samples`, `stalls`, `threads`, `tracer`, `pace` and `target`, the time of the `start`, `attempt`, and
-- `wall` if waits count. Its `last_sample` becomes that of the last look that saw anything, or false if the thread was
-- idle.
return function(run)
    local samples, threads, tracer, pace = run.samples, run.threads, run.tracer, run.pace
    local loop, idle_cpu = new_event_loop(run.stalls, run.start, pace.interval), nil
    local works_in_bursts, stop_thread = new_wakeups(threads, tracer, run.start), new_stop(run)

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
        pace:saw_asleep(now)
        loop.is_idle(now, turned_at)
    end

    local function look_at_stopped(thread, stop)
        local time, taken = stop.time, stop.taken
        if stop.is_idle then
            return see_idle(time, taken.turned_at)
        elseif not stop.is_working then
            return taken and taken.turned_at and write(time, taken, stop.queued, 0, 0, '[waiting for a core]')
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
        pace:saw_asleep(now)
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
        local call, registers = threads.main_call()
        return thread.state == 'S'
            and (not call or IDLE_CALLS[call] and snapshot.is_on_main(registers.sp, thread.stack_top))
    end

    return function(thread, now)
        local is_blind = run.target.fibers and works_in_bursts(now)
        if thread.state ~= 'R' and not (is_blind and may_be_woken(thread)) then
            return look_at_waiting(thread, now)
        end
        local has_no_core = thread.state == 'R' and not run.cores.is_worth_a_stop(thread, now)
        if is_blind then
            run.cores.avoid(thread.core)
        end
        local stop = (is_blind or not has_no_core) and stop_thread(thread, now, is_blind, has_no_core)
        run.cores.avoid(thread.core)
        return stop and look_at_stopped(thread, stop)
    end
end
