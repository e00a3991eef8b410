-- The agent of ljprof: it records the Tarantool, LuaJIT or OpenResty process that loads it.
--
--   local agent = require('ljprof')
--   assert(agent.start({path = 'cpu.samples', seconds = 30}))
--   agent.stop() -- Or let it stop by itself.
--
-- Then run `ljprof cpu.samples`. The options of start() are:
--
--   path      The file to write. It must not exist.
--   mode      'cpu' (jit.profile; the default), 'native' (sysprof) or 'memory' (memprof).
--   seconds   The longest that it records: 30, or 300 for memory without `collect`.
--   interval  Milliseconds between samples: 10.
--   max_size  The most bytes that it writes: 512 MiB.
--   sources   false leaves the Lua source out of a 'cpu' recording.
--   collect   true ends a 'memory' recording with two full collections.
--   force     true accepts a risk to the process: sysprof, or memprof with its symbol flood.
--
-- No function here raises an error. A failure is nil, a message and a code.

local bit, ffi, jit = require('bit'), require('ffi'), require('jit')

-- Compiled code cannot call back from C, and the agent should take none of the service's traces.
jit.off(true, true)

local getinfo, pcall = debug.getinfo, pcall
local fiber = rawget(_G, '_TARANTOOL') and require('fiber')

local MIB = 1024 * 1024

local function refuse(code, message, ...)
    error({code = code, message = message:format(...)}, 0)
end

local function unwrap(ok, ...)
    if ok then
        return ...
    end
    local problem = ...
    if type(problem) == 'table' and problem.code then
        return nil, problem.message, problem.code
    end
    return nil, tostring(problem), 'failed'
end

local function protected(work)
    return function(...)
        return unwrap(pcall(work, ...))
    end
end

local ESCAPES = {}
for byte = 0, 255 do
    ESCAPES[string.char(byte)] = ('%%%02X'):format(byte)
end

-- Any bytes as one line of ASCII.
local function escape(text)
    return (text:gsub('[^ -$&-~]', ESCAPES))
end

----------------------------------------------------------------------------------------------------
-- The operating system. Nothing here yields, so all of it may run in a callback or a finalizer.

-- Declarations cannot be undone. So they are made once, under names that no one else uses.
if not pcall(ffi.typeof, 'ljprof1_visitor') then
    ffi.cdef([[
        int ljprof1_clock_gettime(int, long *) asm("clock_gettime");
        int ljprof1_getitimer(int, long *) asm("getitimer");
        int ljprof1_sigaction(int, const void *, void *) asm("sigaction");
        void *ljprof1_signal(int, intptr_t) asm("signal");
        int ljprof1_getrlimit(int, void *) asm("getrlimit");
        int ljprof1_statvfs(const char *, void *) asm("statvfs");
        int ljprof1_access(const char *, int) asm("access");
        char *ljprof1_mkdtemp(char *) asm("mkdtemp");
        int ljprof1_open(const char *, int, ...) asm("open");
        int ljprof1_close(int) asm("close");
        long ljprof1_lseek(int, long, int) asm("lseek");
        long ljprof1_pread(int, void *, size_t, long) asm("pread");
        long ljprof1_readlink(const char *, char *, size_t) asm("readlink");
        char *ljprof1_memmem(const void *, size_t, const void *, size_t) asm("memmem");

        typedef struct {
            uint32_t type, flags;
            uint64_t offset, address, physical_address, file_size, memory_size, align;
        } ljprof1_segment;
        typedef struct {
            char *base; const char *name; const ljprof1_segment *segments; uint16_t segment_count;
            uint64_t loads;
        } ljprof1_module;
        /* struct memprof of lj_memprof.c, as it is since Tarantool 2.10.0. */
        typedef struct {
            void *vm; int state;
            struct { void *writer; char *context; size_t size; char *buffer, *position; int error; uint8_t flags; } out;
            struct { void *allocate, *state; } allocator;
            struct { char *context, *buffer; size_t size; void *writer, *on_stop; } options;
            int error; uint32_t loads;
        } ljprof1_memprof;
        typedef int (*ljprof1_visitor)(ljprof1_module *, size_t, void *);
        int ljprof1_dl_iterate_phdr(ljprof1_visitor, void *) asm("dl_iterate_phdr");
    ]])
end
local C = ffi.C

local SYSTEM = ({
    Linux = {steady = 1, process = 2, thread = 3, nonblock = 0x800, block_size = 1, free_blocks = 4},
    OSX = {steady = 6, process = 12, thread = 16, nonblock = 4, block_size = 1, free_blocks = 6, narrow = true},
    BSD = {steady = 4, process = 15, thread = 14, nonblock = 4, block_size = 8, free_blocks = 0},
})[jit.os]
local REALTIME, ITIMER_PROF, SIGPROF, SIG_DFL, SIG_IGN, RLIMIT_FSIZE, SEEK_END = 0, 2, 27, 0, 1, 1, 2

-- Room for any structure that a call fills in.
local words = ffi.new('long[64]')

local function milliseconds(clock)
    C.ljprof1_clock_gettime(clock, words)
    return tonumber(words[0]) * 1e3 + tonumber(words[1]) / 1e6
end

-- jit.profile and sysprof share the process's one profiling timer.
local function timer_is_in_use()
    return C.ljprof1_getitimer(ITIMER_PROF, words) == 0 and (words[0] ~= 0 or words[1] ~= 0)
end

local function timer_handler()
    C.ljprof1_sigaction(SIGPROF, nil, words)
    return tonumber(words[0])
end

local function free_space(folder)
    if C.ljprof1_statvfs(folder, words) ~= 0 then
        return nil
    end
    local counts = SYSTEM.narrow and ffi.cast('uint32_t *', words) or words
    return tonumber(counts[SYSTEM.free_blocks]) * tonumber(words[SYSTEM.block_size])
end

-- `ulimit -f`. A write past it kills the process.
local function largest_file()
    local known = C.ljprof1_getrlimit(RLIMIT_FSIZE, words) == 0 and words[0] >= 0
    return known and tonumber(words[0]) or math.huge
end

-- It never waits, not even for a FIFO.
local function open_to_read(path)
    local fd = C.ljprof1_open(path, SYSTEM.nonblock)
    return fd >= 0 and fd or nil
end

local function size_of(fd)
    return tonumber(C.ljprof1_lseek(fd, 0, SEEK_END))
end

local function read_at(fd, offset, length)
    local buffer = ffi.new('char[?]', length)
    local count = C.ljprof1_pread(fd, buffer, length, offset)
    return count >= 0 and ffi.string(buffer, count) or nil
end

local function path_of(fd)
    local buffer = ffi.new('char[?]', 1024)
    local length = C.ljprof1_readlink('/proc/self/fd/' .. fd, buffer, 1024)
    return length > 0 and ffi.string(buffer, length) or nil
end

local function make_private_folder()
    for _, parent in ipairs({os.getenv('TMPDIR') or '/tmp', '/tmp', '/var/tmp'}) do
        local template = parent .. '/ljprof-XXXXXX'
        local path = ffi.new('char[?]', #template + 1, template)
        if C.ljprof1_mkdtemp(path) ~= nil then
            return ffi.string(path)
        end
    end
    refuse('disk', 'the server can write to none of $TMPDIR, /tmp and /var/tmp')
end

----------------------------------------------------------------------------------------------------
-- Limits

-- The profilers write in steps of 8 MiB, and a write that fails under memprof crashes the process.
local WRITE_STEP, DISK_RESERVE = 8 * MIB, 128 * MIB

-- Lowers a recording's size limit to half of what would do harm, since a limit is noticed late.
local function fit_to_disk(recording)
    local free = free_space(recording.folder)
    if not free then
        refuse('disk', 'cannot tell how much room there is in %s', recording.folder)
    end
    local room, file_room = (free - DISK_RESERVE) / 2, largest_file() / 2 - WRITE_STEP
    if room < WRITE_STEP then
        refuse('disk', 'only %d MiB are free in %s, and a full disk would harm the server',
            free / MIB, recording.path and recording.folder or "the server's folder for temporary files")
    elseif file_room < WRITE_STEP then
        refuse('disk', 'the server runs under `ulimit -f`, and a file of %d MiB would kill it', largest_file() / MIB)
    elseif math.min(room, file_room) < recording.max_size then
        recording.max_size, recording.size_reason = math.min(room, file_room), 'disk'
    end
end

----------------------------------------------------------------------------------------------------
-- The process and its source

local MOST_SOURCE_BYTES, MOST_SOURCES = 4 * MIB, 2000

local function instance_name()
    local box = rawget(_G, 'box')
    if not fiber or type(box.cfg) ~= 'table' then
        return nil
    end
    local ok, name = pcall(function()
        return box.info.name
    end)
    return ok and type(name) == 'string' and name or box.cfg.custom_proc_title
end

local function read_source_file(path)
    local fd = open_to_read(path)
    if not fd then
        return nil
    end
    local size = size_of(fd)
    local text = size > 0 and size <= MOST_SOURCE_BYTES and read_at(fd, 0, size)
    C.ljprof1_close(fd)
    -- Bytecode starts with an escape character.
    return text and text:byte() ~= 27 and text or nil
end

-- `file` is a chunk's name, less its `@`.
local function source_of(file)
    if fiber and file:find('^builtin/') then
        local tarantool_debug = require('tarantool').debug
        -- getsources() copies the name into a small buffer, unchecked.
        return #file < 63 and tarantool_debug and tarantool_debug.getsources('@' .. file) or nil
    end
    -- box.cfg() may have changed the working folder since the file was loaded.
    local first_folder = file:sub(1, 1) ~= '/' and os.getenv('PWD')
    return read_source_file(file) or first_folder and read_source_file(first_folder .. '/' .. file) or nil
end

----------------------------------------------------------------------------------------------------
-- Stacks, as the lines of a samples file

-- Each level of a stack takes longer to reach than the last, so the middle of a deep one is left out.
local INNER_FRAMES, OUTER_FRAMES, LEFT_OUT = 500, 12, 0
local MOST_NAME_BYTES, MOST_REMEMBERED_BYTES = 256 * 1024, 4 * MIB

local function builtin_names()
    local names = {}
    for _, library in ipairs({'_G', 'coroutine', 'string', 'table', 'os', 'io', 'ffi', 'fiber', 'box'}) do
        local prefix = library == '_G' and '' or library .. '.'
        for key, value in next, type(package.loaded[library]) == 'table' and package.loaded[library] or {} do
            if type(key) == 'string' and type(value) == 'function' and getinfo(value, 'S').linedefined < 0 then
                names[value] = prefix .. key
            end
        end
    end
    return names
end

local function depth_of(thread)
    local present, absent = INNER_FRAMES, 65536
    while absent - present > 1 do
        local level = math.floor((present + absent) / 2)
        if getinfo(thread, level, '') then
            present = level
        else
            absent = level
        end
    end
    return absent
end

-- Numbers chunks, frames and fibers, and writes each one's definition before its first use.
local function new_namer(write)
    local namer = {files = {}}
    local builtins, counts = builtin_names(), {chunk = 0, frame = 0, fiber = 0}
    local frame_of_function = setmetatable({}, {__mode = 'k'})
    local numbers, remembered_bytes, is_listed = {}, 0, {}

    local function number_of(kind, record, text)
        local key = record .. text
        if not numbers[key] then
            -- What is forgotten is defined again, so memory is bounded and nothing is lost.
            if remembered_bytes > MOST_REMEMBERED_BYTES then
                numbers, remembered_bytes = {}, 0
            end
            counts[kind] = counts[kind] + 1
            write(('%s %d %s'):format(record, counts[kind], escape(text)))
            numbers[key], remembered_bytes = counts[kind], remembered_bytes + #key + 100
        end
        return numbers[key]
    end

    local function lua_frame(info)
        local name = info.source
        if name:sub(1, 1) == '@' and #name < 4096 and not is_listed[name] and #namer.files < MOST_SOURCES then
            is_listed[name] = true
            table.insert(namer.files, name:sub(2))
        end
        local chunk = number_of('chunk', 'chunk', name:sub(1, MOST_NAME_BYTES))
        return number_of('frame', 'function', chunk .. ' ' .. info.linedefined)
    end

    -- A Lua function is its chunk and first line. A C function with no name at all is left out.
    local function frame_of(func, thread, level)
        local frame = frame_of_function[func]
        if not frame then
            local info = getinfo(thread, level, 'Sn')
            if info.linedefined >= 0 then
                frame = lua_frame(info)
            elseif builtins[func] or info.name then
                frame = number_of('frame', 'builtin', builtins[func] or '[C] ' .. info.name:sub(1, 200))
            end
            frame_of_function[func] = frame
        end
        return frame
    end

    function namer.fiber()
        return fiber and number_of('fiber', 'fiber', fiber.name()) or 0
    end

    -- Innermost first.
    function namer.stack(thread)
        local frames, level, info = {}, 0, getinfo(thread, 0, 'f')
        while info do
            frames[#frames + 1] = frame_of(info.func, thread, level)
            level = level + 1
            if level == INNER_FRAMES and getinfo(thread, level + OUTER_FRAMES, '') then
                frames[#frames + 1], level = LEFT_OUT, depth_of(thread) - OUTER_FRAMES
            end
            info = getinfo(thread, level, 'f')
        end
        return frames
    end

    return namer
end

----------------------------------------------------------------------------------------------------
-- Time outside Lua
--
-- A tick that falls while no Lua runs is reported at the next Lua instruction, in state C. Most such
-- ticks go to the watching fiber, which wakes every millisecond for that. Of the rest, those are known
-- that come at a fiber's first instruction, or right after a call that only waits.

local WAITS = {sleep = true, yield = true, wait = true, iowait = true}
local MOST_INSTRUCTIONS = 5000

local function new_wait_finder()
    local util, opcodes = require('jit.util'), require('jit.vmdef').bcnames
    local known = setmetatable({}, {__mode = 'k'})

    local function decode(func, pc)
        local instruction = util.funcbc(func, pc)
        local at = 6 * bit.band(instruction, 0xff)
        return opcodes:sub(at + 1, at + 6), bit.band(bit.rshift(instruction, 8), 0xff), bit.rshift(instruction, 16)
    end

    local function callee_name(func, call_pc, slot)
        for pc = call_pc - 1, 1, -1 do
            local opcode, target, operand = decode(func, pc)
            if target == slot then
                return opcode == 'TGETS ' and util.funck(func, -1 - bit.band(operand, 0xff))
                    or opcode == 'UGET  ' and util.funcuvname(func, operand)
            end
        end
    end

    -- For each line that C can return to: 'start', 'wait', or 'call' if that may be from real work.
    local function arrivals(func)
        local lines, size = {}, util.funcinfo(func).bytecodes
        if size > MOST_INSTRUCTIONS then
            return lines
        end
        lines[util.funcinfo(func, 1).currentline] = 'start'
        for pc = 1, size - 2 do
            local opcode, slot = decode(func, pc)
            if opcode == 'CALL  ' or opcode == 'CALLM ' or opcode == 'ITERC ' then
                local line = util.funcinfo(func, pc + 1).currentline
                lines[line] = lines[line] ~= 'call' and WAITS[callee_name(func, pc, slot) or ''] and 'wait' or 'call'
            end
        end
        return lines
    end

    return function(func, line, depth)
        known[func] = known[func] or arrivals(func)
        return known[func][line] == 'wait' or known[func][line] == 'start' and depth == 1
    end
end

----------------------------------------------------------------------------------------------------
-- The engines. Each starts a profiler, and gives the recording its size(), read() and finish().

local ENGINES = {}

local function require_idle_timer()
    if timer_is_in_use() then
        refuse('busy', 'another profiler is running in the server, and is left alone; try again when it has stopped')
    end
end

-- LuaJIT starts the timer before it handles the timer's signal, whose default is to end the process.
-- Returns a function that stops the profiler, or gives false while someone else has the signal.
local function start_timed(recording, start, stop)
    if timer_handler() == SIG_DFL then
        C.ljprof1_signal(SIGPROF, SIG_IGN)
        recording:defer(function()
            if timer_handler() == SIG_IGN then
                C.ljprof1_signal(SIGPROF, SIG_DFL)
            end
        end)
    end
    start()
    local handler = timer_handler()
    return function()
        if timer_handler() ~= handler and timer_is_in_use() then
            return false
        end
        stop()
        return true
    end
end

-- What the client has not fetched yet.
local MOST_WAITING_BYTES = 8 * MIB

local function keep_in_memory(recording)
    local lines, first, last, waiting = {}, 1, 0, 0
    function recording.read(_, most)
        local from, size = first, 0
        while first <= last and size < most do
            first, size = first + 1, size + #lines[first]
        end
        local piece = table.concat(lines, '', from, first - 1)
        for index = from, first - 1 do
            lines[index] = nil
        end
        waiting = waiting - size
        return piece
    end
    return function(line)
        lines[last + 1] = line
        last, waiting = last + 1, waiting + #line
        recording.trouble = waiting > MOST_WAITING_BYTES and 'backlog' or recording.trouble
    end
end

local function keep_in_file(recording)
    fit_to_disk(recording)
    local file, problem = io.open(recording.path, 'wb')
    if not file then
        refuse('disk', '%s', problem)
    end
    file:setvbuf('no')
    recording:defer(function()
        file:close()
    end)
    return function(line)
        recording.trouble = not file:write(line) and 'disk' or recording.trouble
    end
end

local function registry_key_of(value)
    for key, candidate in next, debug.getregistry() do
        if rawequal(candidate, value) then
            return key
        end
    end
end

function ENGINES.cpu(recording, options)
    local has_profile, profile = pcall(require, 'jit.profile')
    if not has_profile then
        refuse('unavailable', 'this LuaJIT was built without jit.profile')
    end
    require_idle_timer()

    local keep, size = (recording.path and keep_in_file or keep_in_memory)(recording), 0
    local function write(line)
        keep(line .. '\n')
        size = size + #line + 1
    end
    local namer, follows_wait = new_namer(write), fiber and new_wait_finder()
    local last_thread, last_process = milliseconds(SYSTEM.thread), milliseconds(SYSTEM.process)
    local last_turn

    -- 1 if this fiber has held the thread since the last sample: the watcher has not run meanwhile.
    local function held()
        local previous = last_turn
        last_turn = fiber and fiber.id() .. ' ' .. recording.wakings
        return previous and previous == last_turn and 1 or 0
    end

    local function place_of(thread, state)
        if thread == recording.watcher then
            return nil
        end
        local frames, top = namer.stack(thread), getinfo(thread, 0, 'fl')
        if #frames == 0 or state == 'C' and fiber and follows_wait(top.func, top.currentline, #frames) then
            return nil
        end
        local line = math.max(top.currentline, 0)
        return ('%s %d %d %d %s'):format(state, namer.fiber(), held(), line, table.concat(frames, ' '))
    end

    local function sample(thread, ticks, state)
        if recording.reason then
            return
        end
        local thread_cpu, process_cpu = milliseconds(SYSTEM.thread), milliseconds(SYSTEM.process)
        local own = thread_cpu - last_thread
        local others = math.max(0, process_cpu - last_process - own)
        write(('sample %d %d %d %d %s'):format(
            recording:elapsed(), ticks, own * 1e3, others * 1e3, place_of(thread, state) or 'O'))
        last_thread, last_process = thread_cpu, process_cpu
        -- Stopping drops the registry's hold on the thread that this runs in.
        recording.callback_thread = coroutine.running()
        recording:check()
    end

    -- An error that left this function would end the process.
    local function on_tick(thread, ticks, state)
        pcall(sample, thread, ticks, state)
    end

    write('ljprof samples 1')
    write(('start %.0f'):format(recording.start_time))
    write('interval ' .. recording.interval)
    write('server ' .. escape(recording.server_version))
    if recording.instance then
        write('instance ' .. escape(recording.instance))
    end

    -- Without `l`, compiled code has no place to stop for a sample.
    local stop = start_timed(recording, function()
        profile.start('li' .. recording.interval, on_tick)
    end, profile.stop)
    local key = registry_key_of(on_tick)

    -- A second jit.profile.start() replaces the first.
    function recording.is_ours()
        return key == nil or debug.getregistry()[key] == on_tick
    end

    function recording.size()
        return size
    end

    function recording.finish()
        if recording.is_ours() and not stop() then
            return false
        end
        for _, file in ipairs(recording.path and options.sources ~= false and namer.files or {}) do
            local ok, text = pcall(source_of, file)
            if ok and text and size + 3 * #text < recording.max_size then
                write('source ' .. escape(file):gsub(' ', '%%20') .. ' ' .. escape(text))
            end
        end
        write(('end %d'):format(recording.duration))
        return true
    end
end

-- Why this process cannot have sysprof or memprof, if it cannot.
local function why_missing(name)
    local misc = rawget(_G, 'misc')
    local profiler = type(misc) == 'table' and misc[name]
    if not profiler and not fiber then
        return "it is only in Tarantool's fork of LuaJIT"
    elseif not profiler then
        return 'it came with Tarantool ' .. (name == 'sysprof' and '2.10.0' or '2.7.1')
    elseif jit.arch ~= 'x64' and jit.arch ~= 'x86' then
        return 'it exists only on x86, and this is ' .. jit.arch
    elseif name == 'sysprof' and jit.os ~= 'Linux' then
        return 'it exists only on Linux'
    elseif profiler.available == false then
        return 'it was left out of this build'
    end
end

local function require_profiler(name)
    local reason = why_missing(name)
    if reason then
        refuse('unavailable', 'this server has no %s: %s', name, reason)
    end
    return rawget(_G, 'misc')[name]
end

local function check_started(name, started, problem)
    problem = tostring(problem)
    if started then
        return
    elseif problem:find('running already') then
        refuse('busy', '%s is running in the server already, and is left alone; try again when it has stopped', name)
    elseif problem:find('misuse') or problem:find('disabled') then
        refuse('unavailable', 'this server has no %s: it was left out of this build', name)
    end
    refuse('failed', '%s did not start: %s', name, problem)
end

-- Finds a fresh path with enough room. Returns it, and what to call once the profiler has opened it.
local function prepare_dump(recording)
    local private_folder = not recording.path and make_private_folder()
    local path, fd, offset = recording.path or private_folder .. '/dump', nil, 0
    recording.folder = private_folder or recording.folder
    local function remove()
        if private_folder then
            os.remove(path)
            os.remove(private_folder)
        end
    end
    recording:on_close(function()
        remove()
        return fd and C.ljprof1_close(fd)
    end)
    fit_to_disk(recording)
    assert(io.open(path, 'wb')):close()
    fd = assert(open_to_read(path))

    function recording.size()
        return size_of(fd)
    end
    function recording.head()
        return read_at(fd, 0, 4)
    end
    -- The pieces would be allocations in a memory recording, so there they wait for its end.
    function recording.read(_, most)
        local length = math.min(most, size_of(fd) - offset)
        local is_readable = length > 0 and (recording.finished or recording.mode ~= 'memory')
        local piece = is_readable and assert(read_at(fd, offset, length)) or ''
        offset = offset + #piece
        return piece
    end

    -- The profiler will get the lowest free descriptor. While that is our file, the profiler is ours.
    local their_fd = assert(open_to_read(path))
    C.ljprof1_close(their_fd)
    return path, function()
        if path_of(fd) and path_of(their_fd) == path_of(fd) then
            function recording.is_ours()
                return path_of(their_fd) == path_of(fd)
            end
            -- A file with no name outlives nothing, not even a crash.
            remove()
            recording.folder = private_folder and private_folder:match('^(.*)/') or recording.folder
        end
    end
end

function ENGINES.native(recording, options)
    local sysprof = require_profiler('sysprof')
    require_idle_timer()
    if not options.force then
        refuse('risky', 'sysprof can crash the process that it records')
    end
    local path, opened = prepare_dump(recording)
    local stop = start_timed(recording, function()
        check_started('sysprof', sysprof.start({mode = 'C', interval = recording.interval, path = path}))
    end, sysprof.stop)
    function recording.finish()
        return not recording.is_ours() or stop()
    end
    opened()
end

----------------------------------------------------------------------------------------------------
-- memprof, and its symbol flood
--
-- On Linux memprof writes every C symbol again before each event from a C function, unless its count
-- of loaded libraries equals the loader's. It never updates that count, so the agent does.

local PT_LOAD, PF_W, PROFILING = 1, 2, 1
local SYMTAB_WITH_C_SYMBOLS = 3

-- Calls `visit` for the program and each library, until it returns true.
local function each_module(visit)
    local callback = ffi.cast('ljprof1_visitor', function(module)
        local ok, done = pcall(visit, module)
        return (done or not ok) and 1 or 0
    end)
    C.ljprof1_dl_iterate_phdr(callback, nil)
    callback:free()
end

local function count_loads()
    local loads
    each_module(function(module)
        loads = tonumber(module.loads)
        return true
    end)
    return loads
end

-- The parts of memory that start as zeros, where a static variable such as memprof's state is.
local function zeroed_areas()
    local areas = {}
    each_module(function(module)
        for index = 0, module.segment_count - 1 do
            local segment = module.segments[index]
            if segment.type == PT_LOAD and bit.band(segment.flags, PF_W) ~= 0 then
                local start = module.base + segment.address
                table.insert(areas, {from = start + segment.file_size, to = start + segment.memory_size})
            end
        end
    end)
    return areas
end

-- It follows no pointer, since it may be looking at anything.
local function is_running_memprof(state)
    local out, options = state.out, state.options
    return state.state == PROFILING and state.vm ~= nil and state.error == 0
        and out.size == WRITE_STEP and options.size == WRITE_STEP and out.error == 0 and out.flags == 0
        and out.writer ~= nil and out.writer == options.writer and options.on_stop ~= nil
        and out.context == options.context and out.buffer == options.buffer and out.buffer == out.context + 16
        and out.position >= out.buffer and out.position <= out.buffer + WRITE_STEP
        and state.allocator.allocate ~= nil
end

local function find_memprof(areas)
    local size, mark = ffi.sizeof('ljprof1_memprof'), ffi.new('uint64_t[1]', WRITE_STEP)
    local mark_offset, found = 32, {}
    for _, area in ipairs(areas) do
        local from = area.from + mark_offset
        while from < area.to do
            local at = C.ljprof1_memmem(from, area.to - from, mark, 8)
            if at == nil or at - mark_offset + size > area.to then
                break
            end
            local state = ffi.cast('ljprof1_memprof *', at - mark_offset)
            if ffi.cast('uintptr_t', at) % 8 == 0 and is_running_memprof(state) then
                table.insert(found, state)
            end
            from = at + 1
        end
    end
    return #found == 1 and found[1] or nil
end

-- Makes one event in a C function, and tells whether symbols came with it. On a fast function's
-- events memprof names the caller, so that is pcall and not this function.
local function floods(recording)
    local before = recording.size()
    pcall(newproxy)
    return recording.size() - before > 4096
end

-- True if the running memprof does not flood, or no longer does.
local function stop_flood(recording, areas, loads)
    local state = areas and find_memprof(areas)
    if not state then
        return false
    end
    local flushed_size = recording.size
    local head = flushed_size() > 0 and recording.head() or ffi.string(state.out.buffer, 4)
    if head:sub(1, 3) ~= 'ljs' then
        return false
    end
    function recording.size()
        local is_open = not recording.finished and state.state == PROFILING
        return flushed_size() + (is_open and tonumber(state.out.position - state.out.buffer) or 0)
    end
    -- Before there were C symbols, there was no count: that memory is another variable's.
    if head:byte(4) < SYMTAB_WITH_C_SYMBOLS or state.loads == loads then
        return true
    elseif head:byte(4) > SYMTAB_WITH_C_SYMBOLS or state.loads ~= 0 then
        return false
    end

    -- With the count left set, the next recording would have no C symbols at all.
    local function undo()
        state.loads = 0
    end
    recording:defer(undo)
    state.loads = loads
    if floods(recording) then
        undo()
        return false
    end

    -- A library that is loaded meanwhile brings the flood back. A call back from C crashes sysprof.
    function recording.tend()
        local now = not timer_is_in_use() and count_loads() or loads
        if now ~= loads then
            floods(recording) -- So that the new library's symbols are written.
            loads, state.loads = now, now
        end
    end
    return true
end

-- Garbage with a finalizer is freed by its second sweep, and the first and last cycles are partial.
local CYCLES_TO_TELL_LEAKS, LEAST_MEMORY_MILLISECONDS = 5, 5000

-- A finalizer runs once in each cycle of the collector, even in code that never yields.
local function count_cycles(recording)
    local first = newproxy(true)
    local function on_cycle(sentinel)
        if not recording.reason then
            recording.cycles = recording.cycles + 1
            newproxy(sentinel)
            if recording.size() >= recording.max_size then
                recording:stop(recording.size_reason)
            elseif not fiber then
                recording:check()
            end
        end
    end
    getmetatable(first).__gc = function(sentinel)
        pcall(on_cycle, sentinel)
    end
    recording.cycles, recording.cycles_needed = 0, CYCLES_TO_TELL_LEAKS
    function recording.has_enough()
        return recording.cycles >= CYCLES_TO_TELL_LEAKS
            and (recording:elapsed() >= LEAST_MEMORY_MILLISECONDS or recording.size() >= recording.max_size / 8)
    end
end

local STOPS_THAT_COLLECT = {conclusive = true, time = true, request = true}

function ENGINES.memory(recording, options)
    local memprof = require_profiler('memprof')
    require_idle_timer()
    if recording.server_version:find('^Tarantool 2%.7%.[01]%f[%D]') and not options.force then
        refuse('risky', 'before Tarantool 2.7.2, memprof can crash the server')
    end
    local may_flood = jit.os == 'Linux' and not recording.server_version:find('^Tarantool 2%.[789]%.')
    local areas = jit.os == 'Linux' and jit.arch == 'x64' and zeroed_areas()
    local loads = areas and count_loads()

    local path, opened = prepare_dump(recording)
    check_started('memprof', memprof.start(path))
    function recording.finish()
        if recording.is_ours() then
            local collects = options.collect and STOPS_THAT_COLLECT[recording.reason]
            recording.collected = collects and pcall(collectgarbage) and pcall(collectgarbage) or false
            memprof.stop()
        end
        return true
    end
    if not stop_flood(recording, areas, loads) and may_flood then
        if not options.force then
            refuse('risky', "memprof's state is not as ljprof knows it, so its symbol flood cannot be stopped: " ..
                'the server would all but stand still, and write hundreds of megabytes past any limit')
        end
        recording.may_flood = true
    end
    opened()
    count_cycles(recording)
end

----------------------------------------------------------------------------------------------------
-- A recording

local Recording = {}
Recording.__index = Recording

local function run_all(steps)
    while #steps > 0 do
        pcall(table.remove(steps))
    end
end

-- `step` runs when the profiler has stopped, however that came about.
function Recording:defer(step)
    table.insert(self.after_stop, step)
end

function Recording:on_close(step)
    table.insert(self.after_close, step)
end

function Recording:elapsed()
    return self.duration or milliseconds(SYSTEM.steady) - self.steady_start
end

function Recording.is_ours()
    return true
end

function Recording:mark_end(reason)
    if not self.reason then
        self.reason, self.duration = reason, math.ceil(self:elapsed())
        self.cpu_time = milliseconds(SYSTEM.process) - self.cpu_start
    end
end

-- It is not `finished` for as long as a profiler that was started on top of ours is running.
function Recording:stop(reason)
    self:mark_end(reason)
    if self.finished or self.is_stopping then
        return
    end
    self.is_stopping = true
    local ok, done = pcall(self.finish)
    self.is_stopping, self.finished = false, done or not ok
    if self.finished then
        run_all(self.after_stop)
        run_all(self.path and self.after_close or {})
    end
end

-- Stops, and lets go of what was not read.
function Recording:close()
    self:stop('request')
    run_all(self.after_close)
end

function Recording:check()
    local reason = self.trouble
        or self.size() >= self.max_size and self.size_reason
        or self.has_enough and self.has_enough() and 'conclusive'
        or self:elapsed() >= self.seconds * 1e3 and 'time'
    if reason and fiber then
        self:mark_end(reason)
    elseif reason then
        self:stop(reason)
    end
end

local CHECK_MILLISECONDS = 10

-- Runs in a fiber of its own, which enforces the limits whatever becomes of the client.
function Recording:watch()
    local pause, next_check = self.mode == 'cpu' and 0.001 or CHECK_MILLISECONDS / 1e3, 0
    self.watcher = coroutine.running()
    fiber.name('ljprof')
    while not self.reason do
        if fiber.clock() * 1e3 >= next_check then
            next_check = fiber.clock() * 1e3 + CHECK_MILLISECONDS
            if not self.is_ours() then
                return self:mark_end('replaced')
            elseif self.folder and (free_space(self.folder) or math.huge) < DISK_RESERVE then
                return self:mark_end('disk')
            elseif self.tend then
                self.tend()
            end
            self:check()
        end
        fiber.sleep(pause)
        self.wakings = self.wakings + 1
    end
end

local function watch_to_the_end(recording)
    pcall(recording.watch, recording)
    repeat
        recording:stop('failed')
    until recording.finished or not pcall(fiber.sleep, 0.1)
end

local function number_option(options, name, default)
    local value = options[name] == nil and default or options[name]
    if type(value) ~= 'number' or value ~= value or value <= 0 then
        refuse('bad-option', '%s must be a number above 0', name)
    end
    return value
end

local function server_version()
    return fiber and 'Tarantool ' .. rawget(_G, '_TARANTOOL') or jit.version
end

-- Without a `path`, the data waits for read(), and close() must follow.
local function open(options)
    local mode, path = options.mode or 'cpu', options.path
    if not SYSTEM then
        refuse('unavailable', 'the agent runs on Linux, macOS and FreeBSD')
    elseif not ENGINES[mode] then
        refuse('bad-option', "mode must be 'cpu', 'native' or 'memory'")
    elseif path and C.ljprof1_access(path, 0) == 0 then
        refuse('bad-option', '%s exists, and will not be overwritten', path)
    end
    local recording = setmetatable({
        mode = mode,
        path = path,
        folder = path and (path:match('^(.*/)') or '.'),
        seconds = number_option(options, 'seconds', mode == 'memory' and not options.collect and 300 or 30),
        interval = math.min(math.ceil(number_option(options, 'interval', 10)), 60000),
        max_size = number_option(options, 'max_size', 512 * MIB),
        size_reason = 'size',
        server_version = server_version(),
        instance = instance_name(),
        start_time = milliseconds(REALTIME),
        steady_start = milliseconds(SYSTEM.steady),
        cpu_start = milliseconds(SYSTEM.process),
        wakings = 0,
        after_stop = {},
        after_close = {},
    }, Recording)

    local ok, problem = pcall(function()
        ENGINES[mode](recording, options)
        return fiber and fiber.new(watch_to_the_end, recording)
    end)
    if not ok then
        recording:stop('failed')
        recording:close()
        if path then
            os.remove(path)
        end
        error(problem, 0)
    end
    return recording
end

----------------------------------------------------------------------------------------------------

local current

local function start(options)
    if type(options) ~= 'table' or type(options.path) ~= 'string' then
        refuse('bad-option', 'start() takes a table with a path')
    elseif current and not current.finished then
        refuse('busy', 'a recording is running already')
    end
    current = open(options)
    return true
end

-- Returns why the recording ended: 'request' if by this call, or else 'time', 'size' and so on.
local function stop()
    if not current then
        refuse('idle', 'nothing was recorded')
    end
    current:stop('request')
    return current.reason
end

return {
    start = protected(start),
    stop = protected(stop),
    -- These are for `ljprof record`.
    open = protected(open),
    source_of = protected(source_of),
    escape = escape,
}
