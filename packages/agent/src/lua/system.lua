-- The clocks and files of the operating system. Only `sleep` yields, so the rest may run in a callback or a finalizer.
-- The other modules take this table as an argument, so that tests can give them a fake clock and disk.

local ffi, jit = require('ffi'), require('jit')

-- Declarations cannot be undone. So they are made once, under names that no one else uses.
if not pcall(ffi.typeof, 'ljprof2_system') then
    ffi.cdef([[
        typedef int ljprof2_system;
        int ljprof2_clock_gettime(int, long *) asm("clock_gettime");
        int ljprof2_usleep(unsigned) asm("usleep");
        int ljprof2_getpid(void) asm("getpid");
        int ljprof2_getrlimit(int, void *) asm("getrlimit");
        int ljprof2_statvfs(const char *, void *) asm("statvfs");
        int ljprof2_access(const char *, int) asm("access");
        char *ljprof2_mkdtemp(char *) asm("mkdtemp");
        int ljprof2_open(const char *, int, ...) asm("open");
        int ljprof2_fcntl(int, int, ...) asm("fcntl");
        int ljprof2_close(int) asm("close");
        long ljprof2_lseek(int, long, int) asm("lseek");
        long ljprof2_pread(int, void *, size_t, long) asm("pread");
        long ljprof2_write(int, const void *, size_t) asm("write");
        long ljprof2_readlink(const char *, char *, size_t) asm("readlink");
        const char *ljprof2_strerror(int) asm("strerror");
    ]])
end
local C = ffi.C

local CONSTANTS = ({
    Linux = {
        steady = 1,
        process = 2,
        thread = 3,
        block_size = 1,
        free_blocks = 4,
        nonblock = 0x800,
        close_on_exec = 0x80000,
        create_new = 0x40 + 0x80,
    },
    OSX = {
        steady = 6,
        process = 12,
        thread = 16,
        block_size = 1,
        free_blocks = 6,
        has_narrow_counts = true,
        nonblock = 4,
        close_on_exec = 0x1000000,
        create_new = 0x200 + 0x800,
    },
    BSD = {
        steady = 4,
        process = 15,
        thread = 14,
        block_size = 8,
        free_blocks = 0,
        nonblock = 4,
        close_on_exec = 0x100000,
        create_new = 0x200 + 0x800,
    },
})[jit.os]
local REALTIME, RLIMIT_FSIZE, SEEK_END, O_RDWR, F_SETFD, FD_CLOEXEC, EINTR, EFAULT = 0, 1, 2, 2, 2, 1, 4, 14
local OWNER_ONLY = tonumber('600', 8)

local system = {
    is_supported = CONSTANTS ~= nil,
    -- Tarantool's module, or false in plain LuaJIT.
    fiber = rawget(_G, '_TARANTOOL') ~= nil and require('fiber'),
    remove = os.remove,
}

-- Room for any structure that a call fills in, and for a path. A memory recording would show garbage.
local words, link = ffi.new('long[64]'), ffi.new('char[4096]')
-- Reading a whole word makes garbage, and reading its low 32 bits does not.
local halves, HALVES_IN_WORD = ffi.cast('volatile uint32_t *', words), ffi.sizeof('long') / 4
local LOW_HALF = ffi.abi('be') and HALVES_IN_WORD - 1 or 0

-- Reads the clock 'real', 'steady', 'process' or 'thread'. The last two count CPU time.
function system.milliseconds(clock)
    C.ljprof2_clock_gettime(CONSTANTS[clock] or REALTIME, words)
    return halves[LOW_HALF] * 1e3 + halves[HALVES_IN_WORD + LOW_HALF] / 1e6
end

function system.sleep(milliseconds, may_yield)
    if may_yield and system.fiber then
        system.fiber.sleep(milliseconds / 1e3)
    else
        C.ljprof2_usleep(milliseconds * 1e3)
    end
end

function system.process_id()
    return C.ljprof2_getpid()
end

function system.error_text(number)
    return ffi.string(C.ljprof2_strerror(number or ffi.errno()))
end

function system.free_space(folder)
    if C.ljprof2_statvfs(folder, words) ~= 0 then
        return nil
    end
    local counts = CONSTANTS.has_narrow_counts and ffi.cast('uint32_t *', words) or words
    return tonumber(counts[CONSTANTS.free_blocks]) * tonumber(words[CONSTANTS.block_size])
end

-- `ulimit -f`. A write past it kills the process.
function system.largest_file()
    local known = C.ljprof2_getrlimit(RLIMIT_FSIZE, words) == 0 and words[0] >= 0
    return known and tonumber(words[0]) or math.huge
end

function system.exists(path)
    return C.ljprof2_access(path, 0) == 0
end

-- No child process inherits a descriptor from here. This one never waits, not even for a FIFO.
function system.open_to_read(path)
    local fd = C.ljprof2_open(path, CONSTANTS.nonblock + CONSTANTS.close_on_exec)
    return fd >= 0 and fd or nil
end

-- A new file that only its owner can read; or nil and the reason.
function system.create(path)
    local fd = C.ljprof2_open(path, O_RDWR + CONSTANTS.create_new + CONSTANTS.close_on_exec, ffi.new('int', OWNER_ONLY))
    if fd < 0 then
        return nil, path .. ': ' .. system.error_text()
    end
    return fd
end

function system.close_on_exec(fd)
    C.ljprof2_fcntl(fd, F_SETFD, ffi.new('int', FD_CLOEXEC))
end

function system.close(fd)
    C.ljprof2_close(fd)
end

function system.size_of(fd)
    return tonumber(C.ljprof2_lseek(fd, 0, SEEK_END))
end

function system.read_at(fd, offset, length)
    local buffer = ffi.new('char[?]', length)
    local count = C.ljprof2_pread(fd, buffer, length, offset)
    return count >= 0 and ffi.string(buffer, count) or nil
end

-- False if not all of `text` could be written.
function system.write(fd, text)
    while #text > 0 do
        local count = tonumber(C.ljprof2_write(fd, text, #text))
        if count < 0 and ffi.errno() ~= EINTR then
            return false
        end
        text = text:sub(math.max(count, 0) + 1)
    end
    return true
end

-- Writes from memory, and gives how many bytes were taken.
function system.write_bytes(fd, bytes, length)
    return math.max(0, tonumber(C.ljprof2_write(fd, bytes, length)))
end

-- Asks the kernel whether both ends of some memory can be read. It reports a bad address where a read would crash.
function system.is_readable(address, length)
    local function can_read(at)
        return C.ljprof2_access(ffi.cast('const char *', at), 0) == 0 or ffi.errno() ~= EFAULT
    end
    return address > 0 and can_read(address) and can_read(address + length - 1)
end

-- The first `most` bytes of a file, or nil.
function system.read_file(path, most)
    local fd = system.open_to_read(path)
    if not fd then
        return nil
    end
    local text = system.read_at(fd, 0, most)
    system.close(fd)
    return text
end

function system.read_link(path)
    local length = C.ljprof2_readlink(path, link, ffi.sizeof(link))
    return length > 0 and ffi.string(link, length) or nil
end

function system.make_private_folder()
    for _, parent in ipairs({ os.getenv('TMPDIR') or '/tmp', '/tmp', '/var/tmp' }) do
        local template = parent .. '/ljprof-XXXXXX'
        local path = ffi.new('char[?]', #template + 1, template)
        if C.ljprof2_mkdtemp(path) ~= nil then
            return ffi.string(path)
        end
    end
end

return system
