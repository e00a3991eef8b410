-- One look at the main thread: it takes a snapshot, in the way that the thread's state calls for, and writes it.

local decode = require('ljprof.sampler.stack')
local frames_of = require('ljprof.sampler.frames')
local linux = require('ljprof.sampler.linux')
local new_event_loop = require('ljprof.sampler.event_loop')
local snapshot = require('ljprof.sampler.snapshot')

-- The system calls in which an event loop waits for work: the kinds of poll, select and epoll_wait.
local IDLE_CALLS = { [7] = true, [23] = true, [232] = true, [270] = true, [271] = true, [281] = true, [441] = true }
-- With those, the calls that are all sleep: nanosleep, wait4, fsync, fdatasync, futex and clock_nanosleep.
local SLEEPING_CALLS = setmetatable(
    { [35] = true, [61] = true, [74] = true, [75] = true, [202] = true, [230] = true },
    { __index = IDLE_CALLS }
)
local SLACK_MILLISECONDS, LATE_MILLISECONDS = 0.05, 0.4

-- `run` has the `samples`, `stalls`, `threads`, `tracer`, `pace` and `target`, the time of the `start`, `attempt`, and
-- `wall` if waits count. Its `last_sample` becomes that of the last look that saw anything, or false if the thread was
-- idle.
return function(run)
    local samples, threads, tracer, pace = run.samples, run.threads, run.tracer, run.pace
    local loop, idle_cpu = new_event_loop(run.stalls, run.start, pace.interval), nil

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

    -- A thread that had no core when it was asked to stop shows where it works only if the sampler took that core.
    -- Otherwise it was waiting already, or has only just woken. And a sampler that is late may have got its core
    -- because of the very system call that it finds the thread in.
    local function is_fair(woke_at, queued)
        local call, is_late = tracer.system_call, tracer.interrupted_at > pace.due + LATE_MILLISECONDS
        return queued <= tracer.stopped_at - woke_at + SLACK_MILLISECONDS
            and not SLEEPING_CALLS[call]
            and not (is_late and call < 2 ^ 32)
    end

    local function look_at_running(thread, woke_at)
        -- A trial copy, with the last stop's registers, warms the processor's caches. It also finds most of the pages
        -- that the real one needs, which one system call then reads again.
        run.target.memory.forget()
        pcall(snapshot.of_thread, run.target, tracer.registers, thread.stack_top)
        collectgarbage('stop')
        local registers = tracer:stop(thread.core ~= linux.C.sampler_getcpu())
        if not registers then
            return collectgarbage('restart')
        end
        run.target.memory.refresh()
        local ok, taken = run.attempt(snapshot.of_thread, run.target, registers, thread.stack_top)
        -- A thread that stops at once was on a core, and its times are still those of a moment ago.
        local cpu, waited, turns = thread.cpu, thread.waited, thread.turns
        if not tracer.was_prompt or SLEEPING_CALLS[tracer.system_call] then
            cpu, waited, turns = threads.main_times()
        end
        local now = linux.now()
        tracer:release()
        collectgarbage('restart')

        -- Until it stopped, the thread may have waited for a core or worked in the kernel, and was not held.
        local queued, delay = waited - thread.waited, tracer.stopped_at - tracer.interrupted_at
        pace:add_pause(now - tracer.stopped_at + math.max(0, delay - queued - (delay > 1 and cpu - thread.cpu or 0)))
        if turns > thread.turns and not is_fair(woke_at, queued) then
            return ok and taken.turned_at and write(now, taken, queued, 0, 0, '[waiting for a core]')
        end
        local ticks, own, unseen = pace:charge(thread.cpu, cpu)
        if unseen > 0 then
            local frames = frames_of(samples)
            samples:sample({ time = now - run.start, ticks = unseen, own = 0, state = 'C', frames = frames })
        end
        write(now, ok and taken or nil, queued, ticks, own)
    end

    -- A thread that waits in the kernel shows its stack pointer, and is not stopped. Only a loop can stall.
    local function look_at_waiting(thread, now)
        local target = run.target
        local is_stopped = thread.state == 'T' or thread.state == 't'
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
            idle_cpu, run.last_sample = thread.cpu, false
            loop.is_idle(now, taken.turned_at)
        else
            write(now, taken, 0, 0, 0, '[blocked]')
        end
    end

    return function(thread, now)
        if thread.state ~= 'R' then
            return look_at_waiting(thread, now)
        elseif run.cores.is_worth_a_stop(thread, now) then
            look_at_running(thread, now)
        end
        run.cores.avoid(thread.core)
    end
end
