-- Stops a thread with ptrace, and lets it go. It is attached only meanwhile, so that no signal of the server's
-- waits for the sampler, and a second sampler can take its turn.

local ffi = require('ffi')
local linux = require('ljprof.sampler.linux')
local own_process = require('ljprof.sampler.own_process')
local system_calls = require('ljprof.sampler.system_calls')

local C = linux.C

local PEEKUSER, POKEUSER, GETREGS, DETACH, SEIZE, INTERRUPT = 3, 6, 12, 17, 0x4206, 0x4207
local P_PID, CLD_TRAPPED, ESRCH = 1, 4, 3
-- WNOWAIT leaves a signal that has stopped the thread with the kernel, which delivers it if the sampler dies.
local WAIT_FLAGS = 1 + 2 + 4 + 0x1000000 + 0x40000000 -- WNOHANG, WSTOPPED, WEXITED, WNOWAIT and __WALL
local SYS_TIMER_CREATE, SYS_TIMER_SETTIME, CLOCK_MONOTONIC, SIGKILL = 222, 223, 1, 9

-- If the sampler is suspended while it holds the thread, the kernel kills it after this long, which frees the thread.
local MOST_HOLD_NANOSECONDS = 500e6
-- A thread on another core stops within microseconds, which is sooner than the sampler would wake from a sleep.
local SPIN_MILLISECONDS, SLEEP_MILLISECONDS = 0.1, 50

local RAX, ORIGINAL_RAX, EINTR, RESTART_UNLESS_HANDLED = 10, 15, 4, ffi.cast('void *', ffi.new('intptr_t', -514))
-- The kernel's own errors, with which a call leaves its sleep to start again after the stop.
local FIRST_RESTART, LAST_RESTART = 512, 516

local Tracer = {}
Tracer.__index = Tracer

-- False where a filter of system calls forbids ptrace. The call itself does nothing: no process is attached.
function Tracer.is_allowed()
    return C.sampler_ptrace(PEEKUSER, 1, 0, nil) < 0 and ffi.errno() == ESRCH
end

function Tracer.new(pid)
    local timer = ffi.new('int[1]')
    local event = ffi.new('int32_t[16]', { 0, 0, SIGKILL, 0 })
    assert(C.sampler_syscall(SYS_TIMER_CREATE, CLOCK_MONOTONIC, event, timer, 0) == 0, 'the sampler has no timer')
    return setmetatable({
        pid = pid,
        timer = timer[0],
        info = ffi.new('int32_t[32]'),
        words = ffi.new('uint32_t[54]'),
        armed = ffi.new('long[4]', { 0, 0, 0, MOST_HOLD_NANOSECONDS }),
        disarmed = ffi.new('long[4]'),
        registers = { ip = 0, sp = 0, rbp = 0, rbx = 0, rdx = 0 },
        -- How often the thread has left its core for the sampler's sake.
        switches = 0,
    }, Tracer)
end

function Tracer:set_watchdog(setting)
    C.sampler_syscall(SYS_TIMER_SETTIME, self.timer, nil, setting, 0)
end

-- False if the thread has ended. It may be long in the kernel first, and is not held meanwhile.
function Tracer:wait_for_stop(may_spin)
    local info, spin_until = self.info, may_spin and linux.now() + SPIN_MILLISECONDS or 0
    while true do
        info[4] = 0
        if C.sampler_waitid(P_PID, self.pid, info, WAIT_FLAGS) ~= 0 or info[4] ~= 0 then
            return info[4] ~= 0 and info[2] == CLD_TRAPPED
        elseif linux.now() > spin_until then
            C.sampler_sigtimedwait(own_process.CHILD_SIGNAL, nil, linux.timespec(SLEEP_MILLISECONDS))
            self:set_watchdog(self.armed)
        end
    end
end

local function register_at(words, index)
    return linux.pointer_of(words[2 * index], words[2 * index + 1])
end

-- Asks the thread to stop. False if it has ended, or somebody else is attached.
function Tracer:interrupt()
    self:set_watchdog(self.armed)
    if C.sampler_ptrace(SEIZE, self.pid, 0, nil) ~= 0 then
        self:set_watchdog(self.disarmed)
        return false
    end
    self.interrupted_at = linux.now()
    C.sampler_ptrace(INTERRUPT, self.pid, 0, nil)
    return true
end

-- Waits until it has stopped, and gives its registers; or nil if it has ended.
function Tracer:registers_at_stop(may_spin)
    local words, registers = self.words, self.registers
    if not self:wait_for_stop(may_spin) or C.sampler_ptrace(GETREGS, self.pid, 0, words) ~= 0 then
        return self:set_watchdog(self.disarmed)
    end
    registers.rbp, registers.rbx, registers.rdx = register_at(words, 4), register_at(words, 5), register_at(words, 12)
    registers.ip, registers.sp = register_at(words, 16), register_at(words, 19)
    self.stopped_at, self.system_call = linux.now(), words[2 * ORIGINAL_RAX + 1] == 0 and words[2 * ORIGINAL_RAX]
    local code = self.system_call and words[2 * RAX + 1] == 2 ^ 32 - 1 and 2 ^ 32 - words[2 * RAX] or 0
    self.has_ended_call = system_calls.ENDED_BY_A_STOP[self.system_call] and code == EINTR
    self.was_asleep = self.has_ended_call or code >= FIRST_RESTART and code <= LAST_RESTART
    self.switches = self.switches + (self.was_asleep and 2 or 1)
    return registers
end

-- A call that the stop has ended starts again, with its whole timeout, unless the program `expects_eintr`. If a signal
-- of its own is handled first, the call still fails.
function Tracer:release(expects_eintr)
    if self.has_ended_call and not expects_eintr then
        C.sampler_ptrace(POKEUSER, self.pid, 8 * RAX, RESTART_UNLESS_HANDLED)
    end
    -- If a signal of the server's own stopped the thread first, it goes on with that signal.
    local status = self.info[6]
    C.sampler_ptrace(DETACH, self.pid, 0, status < 128 and ffi.cast('void *', status) or nil)
    self:set_watchdog(self.disarmed)
end

return Tracer
