-- Starts this process's own binary as a child that runs a script. Linux on x86-64 only.

local ffi = require('ffi')

if not pcall(ffi.typeof, 'ljprof2_actions') then
    ffi.cdef([[
        typedef long ljprof2_actions[16];
        long ljprof2_syscall(long, ...) asm("syscall");
        int ljprof2_socketpair(int, int, int, int *) asm("socketpair");
        long ljprof2_send(int, const void *, size_t, int) asm("send");
        long ljprof2_recv(int, void *, size_t, int) asm("recv");
        int ljprof2_fallocate(int, int, long, long) asm("fallocate");
        int ljprof2_kill(int, int) asm("kill");
        int ljprof2_waitpid(int, int *, int) asm("waitpid");
        int ljprof2_prctl(int, long, long, long, long) asm("prctl");
        int ljprof2_actions_init(void *) asm("posix_spawn_file_actions_init");
        int ljprof2_actions_dup2(void *, int, int) asm("posix_spawn_file_actions_adddup2");
        int ljprof2_actions_destroy(void *) asm("posix_spawn_file_actions_destroy");
        int ljprof2_spawn(int *, const char *, void *, void *, const char **, const char **) asm("posix_spawn");
    ]])
end
local C = ffi.C

local SYS_MEMFD_CREATE, MFD_CLOEXEC, F_SETFL, O_APPEND, F_DUPFD_CLOEXEC = 319, 1, 4, 0x400, 1030
local AF_UNIX, SOCK_STREAM_CLOEXEC, MSG_DONTWAIT_NOSIGNAL = 1, 0x80001, 0x4040
local PUNCH_HOLE_KEEP_SIZE, SIGKILL, WNOHANG, EAGAIN, PR_SET_PTRACER = 3, 9, 1, 11, 0x59616d61
local FIRST_SAFE_DESCRIPTOR, SYS_FTRUNCATE = 10, 77

local child = {}

-- The child gets its descriptors as 0 to 3, so none of ours may have such a number.
local function raised(system, fd)
    assert(fd >= 0, system.error_text())
    local copy = C.ljprof2_fcntl(fd, F_DUPFD_CLOEXEC, ffi.new('int', FIRST_SAFE_DESCRIPTOR))
    system.close(fd)
    return assert(copy >= 0 and copy, 'the process has too many open files')
end

-- A file in memory, which no full disk can stop.
function child.memory_file(system, name)
    return raised(system, tonumber(C.ljprof2_syscall(SYS_MEMFD_CREATE, name, ffi.new('long', MFD_CLOEXEC))))
end

-- Frees the memory of a file's first `length` bytes.
function child.discard(fd, length)
    C.ljprof2_fallocate(fd, PUNCH_HOLE_KEEP_SIZE, 0, length)
end

function child.empty(fd)
    return C.ljprof2_syscall(SYS_FTRUNCATE, ffi.new('long', fd), ffi.new('long', 0)) == 0
end

-- Under Yama, only the process with this id and its descendants may trace this one. 0 names nobody.
function child.name_tracer(pid)
    C.ljprof2_prctl(PR_SET_PTRACER, pid, 0, 0, 0)
end

-- posix_spawn() copies no page tables, so it takes no longer in a large server.
local function spawn(system, descriptors)
    local actions, pid = ffi.new('ljprof2_actions'), ffi.new('int[1]')
    C.ljprof2_actions_init(actions)
    for index, fd in ipairs(descriptors) do
        C.ljprof2_actions_dup2(actions, fd, index - 1)
    end
    -- With the server's environment, Tarantool 3 would start as another copy of the instance.
    local libraries = os.getenv('LD_LIBRARY_PATH') and 'LD_LIBRARY_PATH=' .. os.getenv('LD_LIBRARY_PATH')
    local arguments, environment = ffi.new('const char *[3]', { 'ljprof-sampler', '-' }), ffi.new('const char *[2]')
    environment[0] = libraries
    local problem = C.ljprof2_spawn(pid, '/proc/self/exe', actions, nil, arguments, environment)
    C.ljprof2_actions_destroy(actions)
    return assert(problem == 0 and pid[0], system.error_text(problem)), libraries
end

-- The child appends its output to `output_fd`, and has a socket to us as its standard error and its descriptor 3.
function child.start(system, script, output_fd)
    local opened, pair = {}, ffi.new('int[2]')
    local function keep(fd)
        table.insert(opened, fd)
        return fd
    end
    local ok, pid = pcall(function()
        assert(C.ljprof2_socketpair(AF_UNIX, SOCK_STREAM_CLOEXEC, 0, pair) == 0, system.error_text())
        keep(pair[0])
        local theirs, input = keep(raised(system, pair[1])), keep(child.memory_file(system, 'ljprof'))
        assert(system.write(input, script), 'its script could not be written')
        C.ljprof2_lseek(input, 0, 0)
        C.ljprof2_fcntl(output_fd, F_SETFL, ffi.new('int', O_APPEND))
        return (spawn(system, { input, output_fd, theirs, theirs }))
    end)
    for index = ok and 2 or 1, #opened do
        system.close(opened[index])
    end
    assert(ok, pid)

    local socket, buffer, handle = opened[1], ffi.new('char[4096]'), { pid = pid, words = '' }

    function handle.send(text)
        C.ljprof2_send(socket, text, #text, MSG_DONTWAIT_NOSIGNAL)
    end

    -- Adds what the child has said to `words`. Only its end closes the socket.
    function handle.is_running()
        while not handle.has_ended do
            local count = C.ljprof2_recv(socket, buffer, 4096, MSG_DONTWAIT_NOSIGNAL)
            if count < 0 and ffi.errno() == EAGAIN then
                return true
            end
            handle.has_ended = count <= 0
            handle.words = (handle.words .. ffi.string(buffer, math.max(0, tonumber(count)))):sub(-4096)
        end
        return false
    end

    -- Tarantool's event loop reaps every child, so the id is ours only while the socket is open.
    function handle.close()
        if handle.is_running() then
            C.ljprof2_kill(pid, SIGKILL)
        end
        system.close(socket)
        for _ = 1, 20 do
            if C.ljprof2_waitpid(pid, nil, WNOHANG) ~= 0 or system.fiber then
                break
            end
            system.sleep(1)
        end
    end

    return handle
end

return child
