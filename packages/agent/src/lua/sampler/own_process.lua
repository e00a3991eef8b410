-- Makes the sampler's own process harmless to the one that started it.

local ffi = require('ffi')
local linux = require('ljprof.sampler.linux')
local system = require('ljprof.system')

local C = linux.C

local SIG_DFL, SIG_IGN, SIG_SETMASK, SIGPIPE, SIGCHLD, SIGCONT, SIGXFSZ = 0, 1, 2, 13, 17, 18, 25
local SYS_PRCTL, PR_SET_PDEATHSIG, PR_SET_NAME, PR_SET_TIMERSLACK, SYS_GETPRIORITY = 157, 1, 15, 29, 140
local SYS_SCHED_SETATTR, ATTRIBUTE_BYTES = 314, 48
local SYS_SETITIMER, ITIMER_VIRTUAL, MOST_CPU_FOR_A_STEP = 38, 1, ffi.new('long[4]', { 0, 0, 20, 0 })
local F_GETFD = 1
-- In percent. Most of the sampler's heap lives for as long as it does.
local GC_PAUSE = 130

local own_process = { CHILD_SIGNAL = ffi.new('uint64_t[16]', { 2 ^ (SIGCHLD - 1) }) }

-- An inherited descriptor would keep a client's connection or a deleted file alive. And Tarantool's handlers of
-- signals wait for an event loop that never runs here, or send a report of a crash.
function own_process.reset(last_descriptor)
    for _, fd in ipairs(linux.numbers_in('/proc/self/fd')) do
        -- One that closes on exec was not inherited, and the interpreter may need it, as its unwinder does a pipe.
        if fd > last_descriptor and C.ljprof2_fcntl(fd, F_GETFD) == 0 then
            system.close(fd)
        end
    end
    -- Tarantool keeps a coarse clock by a timer, whose signal would now end the process.
    C.sampler_alarm(0)
    for signal = 1, 31 do
        C.sampler_signal(signal, SIG_DFL)
    end
    C.sampler_sigprocmask(SIG_SETMASK, ffi.new('uint64_t[16]'), nil)
end

-- A launched program must inherit none of this, so it comes after the launch.
function own_process.detach()
    -- The terminal's Ctrl-C and Ctrl-Z are not for the sampler.
    C.sampler_setsid()
    C.sampler_signal(SIGPIPE, SIG_IGN)
    C.sampler_signal(SIGXFSZ, SIG_IGN)
    C.sampler_sigprocmask(SIG_SETMASK, own_process.CHILD_SIGNAL, nil)
    C.sampler_syscall(SYS_PRCTL, PR_SET_NAME, 'ljprof-sampler', nil, 0)
    -- If it is suspended when its parent dies, it wakes, sees that, and ends.
    C.sampler_syscall(SYS_PRCTL, PR_SET_PDEATHSIG, ffi.cast('void *', SIGCONT), nil, 0)
    -- With slack, the kernel would wake it together with the program, which it would then see only waking.
    C.sampler_syscall(SYS_PRCTL, PR_SET_TIMERSLACK, ffi.cast('void *', 1), nil, 0)

    -- After a flush of its own traces it would copy in the interpreter, and hold the thread for longer.
    require('jit.opt').start('maxtrace=8000', 'maxmcode=4096')
    collectgarbage('setpause', GC_PAUSE)

    -- Where memory runs out, the kernel should take this process first.
    local score = io.open('/proc/self/oom_score_adj', 'w')
    if score then
        score:write('1000')
        score:close()
    end
end

-- In nanoseconds. Within its slice the sampler keeps its core, and so does not leave the thread stopped. But it cannot
-- take the core from a thread that has less left of its own, so there it needs the shortest that the kernel grants.
own_process.USUAL_SLICE, own_process.SHORTEST_SLICE = 500e3, 100e3

-- Since Linux 6.12 a short slice lets the sampler wake on time on a busy core. It gets no more CPU by that.
function own_process.set_slice(nanoseconds)
    local nice = 20 - C.sampler_syscall(SYS_GETPRIORITY, 0, nil, nil, 0)
    local attributes = ffi.new('int32_t[12]', { ATTRIBUTE_BYTES, 0, 0, 0, nice, 0, nanoseconds })
    C.sampler_syscall(SYS_SCHED_SETATTR, 0, attributes, nil, 0)
end

-- The kernel ends the sampler if it uses this much CPU before the next call, so that no fault leaves it spinning.
function own_process.show_progress()
    C.sampler_syscall(SYS_SETITIMER, ITIMER_VIRTUAL, MOST_CPU_FOR_A_STEP, nil, 0)
end

return own_process
