-- Runs a program as the sampler's child, which even Yama lets it trace.

local bit, ffi = require('bit'), require('ffi')
local linux = require('ljprof.sampler.linux')
local refuse = require('ljprof.failure').refuse
local system = require('ljprof.system')

local C = linux.C

local P_PID, WEXITED, CLD_EXITED, EINTR, F_GETFL, F_SETFL, O_NONBLOCK = 1, 4, 1, 4, 3, 4, 0x800

-- The client passes the program's standard streams as these descriptors, and the two after it.
local FIRST_STREAM = 4

local launch = { LAST_DESCRIPTOR = FIRST_STREAM + 2 }

local function string_array(strings)
    local array = ffi.new('const char *[?]', #strings + 1)
    for index, text in ipairs(strings) do
        array[index - 1] = text
    end
    return array
end

-- Returns the program's process id.
function launch.start(program, arguments, environment)
    local actions, pid = ffi.new('long[16]'), ffi.new('int[1]')
    C.sampler_actions_init(actions)
    for stream = 0, 2 do
        -- Node makes the pipes that it shares non-blocking, which other programs do not expect.
        local flags = C.ljprof2_fcntl(FIRST_STREAM + stream, F_GETFL)
        C.ljprof2_fcntl(FIRST_STREAM + stream, F_SETFL, ffi.new('int', bit.band(flags, bit.bnot(O_NONBLOCK))))
        C.sampler_actions_dup2(actions, FIRST_STREAM + stream, stream)
    end
    for fd = 3, launch.LAST_DESCRIPTOR do
        C.sampler_actions_close(actions, fd)
    end
    local problem = C.sampler_spawn(pid, program, actions, nil, string_array(arguments), string_array(environment))
    if problem ~= 0 then
        refuse('failed', 'it could not be run: %s', system.error_text(problem))
    end
    for fd = FIRST_STREAM, launch.LAST_DESCRIPTOR do
        system.close(fd)
    end
    return pid[0]
end

-- Waits for the program's end, and says how it came: 'status N' or 'signal N'.
function launch.wait(pid)
    local info = ffi.new('int32_t[32]')
    repeat
    until C.sampler_waitid(P_PID, pid, info, WEXITED) == 0 or ffi.errno() ~= EINTR
    return (info[2] == CLD_EXITED and 'status ' or 'signal ') .. info[6]
end

return launch
