-- Runs a command under a seccomp filter that fails ptrace with EPERM:  luajit deny-tracing.lua COMMAND...
local ffi = require('ffi')
ffi.cdef([[
    typedef struct { uint16_t code; uint8_t if_true, if_false; uint32_t value; } instruction;
    typedef struct { uint16_t length; instruction *code; } program;
    int prctl(int, long, void *, long, long);
    int execvp(const char *, const char **);
]])
local LOAD, JUMP_IF_EQUAL, RETURN, SYS_PTRACE, EPERM, ALLOW = 0x20, 0x15, 0x06, 101, 0x50001, 0x7fff0000
local PR_SET_NO_NEW_PRIVS, PR_SET_SECCOMP, FILTER = 38, 22, 2

local code = ffi.new('instruction[4]', {
    { LOAD, 0, 0, 0 },
    { JUMP_IF_EQUAL, 0, 1, SYS_PTRACE },
    { RETURN, 0, 0, EPERM },
    { RETURN, 0, 0, ALLOW },
})
assert(ffi.C.prctl(PR_SET_NO_NEW_PRIVS, 1, nil, 0, 0) == 0)
assert(ffi.C.prctl(PR_SET_SECCOMP, FILTER, ffi.new('program', 4, code), 0, 0) == 0)
local words = ffi.new('const char *[?]', #arg + 1)
for index, word in ipairs(arg) do
    words[index - 1] = word
end
ffi.C.execvp(arg[1], words)
error('cannot run ' .. arg[1])
