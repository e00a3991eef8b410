-- The system calls of the sampler's process. Linux on x86-64 only.

local ffi = require('ffi')

-- Tarantool has declared many of these under their own names, with other types.
ffi.cdef([[
    typedef struct { uint64_t address, size; } sampler_span;
    typedef struct { int fd; short events, returned; } sampler_poll;
    int sampler_ptrace(int, int, long, void *) asm("ptrace");
    int sampler_read_memory(int, sampler_span *, long, sampler_span *, long, long) asm("process_vm_readv");
    int sampler_waitid(int, int, int32_t *, int) asm("waitid");
    int sampler_sigtimedwait(const void *, void *, const long *) asm("sigtimedwait");
    int sampler_sigprocmask(int, const void *, void *) asm("sigprocmask");
    void *sampler_signal(int, intptr_t) asm("signal");
    int sampler_ppoll(sampler_poll *, long, const long *, void *) asm("ppoll");
    int sampler_read(int, void *, size_t) asm("read");
    int sampler_pread(int, void *, size_t, long) asm("pread");
    int sampler_clock_gettime(int, void *) asm("clock_gettime");
    int sampler_syscall(long, long, const void *, const void *, long) asm("syscall");
    int sampler_getcpu(void) asm("sched_getcpu");
    int sampler_setsid(void) asm("setsid");
    int sampler_alarm(int) asm("alarm");
    void sampler_exit(int) asm("_exit");
    void *sampler_opendir(const char *) asm("opendir");
    const char *sampler_readdir(void *) asm("readdir");
    int sampler_closedir(void *) asm("closedir");
    int sampler_actions_init(void *) asm("posix_spawn_file_actions_init");
    int sampler_actions_dup2(void *, int, int) asm("posix_spawn_file_actions_adddup2");
    int sampler_actions_close(void *, int) asm("posix_spawn_file_actions_addclose");
    int sampler_spawn(int *, const char *, void *, void *, const char **, const char **) asm("posix_spawn");
]])
local C = ffi.C

local CLOCK_MONOTONIC, POLLIN, NAME_IN_ENTRY = 1, 1, 19

local linux = { C = C }

local clock, timeout, poll = ffi.new('int32_t[4]'), ffi.new('long[2]'), ffi.new('sampler_poll[1]')
local buffer = ffi.new('char[65536]')

-- The steady clock, in milliseconds. It makes no garbage.
function linux.now()
    C.sampler_clock_gettime(CLOCK_MONOTONIC, clock)
    return clock[0] * 1e3 + clock[2] / 1e6
end

-- The number that two 32-bit halves make, which is exact for every pointer. A larger value is cut down, since a loop
-- over doubles that large would never end.
function linux.pointer_of(low, high)
    return low + math.min(high, 2 ^ 20) * 2 ^ 32
end

function linux.timespec(milliseconds)
    timeout[0], timeout[1] = math.floor(milliseconds / 1e3), milliseconds % 1e3 * 1e6
    return timeout
end

function linux.sleep_until(time)
    C.sampler_ppoll(nil, 0, linux.timespec(math.max(time - linux.now(), 0)), nil)
end

-- Waits for up to `milliseconds`. Returns what can then be read from `fd`, which is '' at its end, or else nil.
function linux.receive(fd, milliseconds, most)
    poll[0].fd, poll[0].events = fd, POLLIN
    if C.sampler_ppoll(poll, 1, linux.timespec(math.max(milliseconds, 0)), nil) > 0 then
        return ffi.string(buffer, math.max(0, C.sampler_read(fd, buffer, most)))
    end
end

-- The text of a small file of /proc that is open already, as it is now; '' once its process has gone.
function linux.reread(fd, most)
    return ffi.string(buffer, math.max(0, C.sampler_pread(fd, buffer, most or 4096, 0)))
end

function linux.read_file(path)
    local file = io.open(path, 'rb')
    local text = file and file:read('*a')
    return file and file:close() and text or ''
end

-- The numbers that are names in a folder of /proc.
function linux.numbers_in(path)
    local folder, numbers = C.sampler_opendir(path), {}
    while folder ~= nil do
        local entry = C.sampler_readdir(folder)
        if entry == nil then
            C.sampler_closedir(folder)
            break
        end
        numbers[#numbers + 1] = tonumber(ffi.string(entry + NAME_IN_ENTRY))
    end
    return numbers
end

return linux
