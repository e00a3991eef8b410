-- Finds out whether tracing is allowed, without stopping anything, and if it is not, says why and how to allow it.

local Tracer = require('ljprof.sampler.tracer')
local linux = require('ljprof.sampler.linux')
local refuse = require('ljprof.failure').refuse
local system = require('ljprof.system')

local FILTERED = 'a filter of system calls forbids tracing; allow ptrace and process_vm_readv in the '
    .. "container's seccomp profile, or in the unit's SystemCallFilter"

local permission = {}

local function yama_scope()
    return tonumber(linux.read_file('/proc/sys/kernel/yama/ptrace_scope')) or 0
end

local function status_field(pid, name)
    return linux.read_file('/proc/' .. pid .. '/status'):match('\n' .. name .. ':%s*(%d+)')
end

local function check_yama()
    local scope = yama_scope()
    if scope >= 3 or scope == 2 and status_field('self', 'Uid') ~= '0' then
        refuse(
            'denied',
            'kernel.yama.ptrace_scope is %d, which forbids tracing; set it to 1%s',
            scope,
            scope >= 3 and ', which takes a reboot' or ' with sysctl'
        )
    end
end

-- For a program that the sampler is about to launch. `memory` reads the sampler's own process.
function permission.check_for_child(memory)
    check_yama()
    if not Tracer.is_allowed() or not memory.is_readable() then
        refuse('denied', FILTERED)
    end
end

-- Another sampler is attached only for moments, but a debugger stays.
local function lasting_tracer(pid)
    local tracer
    for _ = 1, 20 do
        tracer = status_field(pid, 'TracerPid')
        if not tracer or tracer == '0' then
            return nil
        end
        system.sleep(7)
    end
    return tracer
end

function permission.check(pid, memory, own_memory)
    permission.check_for_child(own_memory)
    if not system.exists('/proc/' .. pid) then
        refuse('failed', 'there is no such process')
    elseif memory.is_readable() then
        local tracer = lasting_tracer(pid)
        return tracer and refuse('denied', 'process %s traces it already; detach that debugger', tracer)
    elseif status_field(pid, 'Uid') ~= status_field('self', 'Uid') then
        refuse('denied', "it is another user's process; run ljprof as that user, or as root")
    elseif not system.read_link('/proc/' .. pid .. '/exe') then
        refuse(
            'denied',
            'the process has changed its user or its rights, so only root may trace it; '
                .. 'run `ljprof record --pid %d` as root',
            pid
        )
    elseif yama_scope() > 0 then
        refuse('denied', 'kernel.yama.ptrace_scope lets only root trace it; run ljprof as root, or give its socket')
    end
    refuse('denied', 'a security module such as AppArmor or SELinux forbids tracing it; allow ptrace in its profile')
end

return permission
