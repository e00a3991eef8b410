-- Freezes a thread that runs on another core, at a moment that owes nothing to what it does.
--
-- A request to stop takes microseconds to reach that core, but a system call sees it at once. So each call would get
-- the samples of the code around it. A timer has no such delay. The sampler therefore has a second thread, which wakes
-- by a timer on the other core, and keeps that core until the request has been made.

local ffi = require('ffi')
local linux = require('ljprof.sampler.linux')
local own_process = require('ljprof.sampler.own_process')

local DECLARATIONS = [[
    typedef struct { int is_asked, has_core; long wakes_at[2]; int64_t semaphore[4]; } freezer_shared;
    int freezer_wait(void *) asm("sem_wait");
    int freezer_post(void *) asm("sem_post");
    int freezer_init(void *, int, int) asm("sem_init");
    int freezer_sleep(int, int, const long *, void *) asm("clock_nanosleep");
    int freezer_start(uint64_t *, void *, intptr_t, void *) asm("pthread_create");
    int freezer_place(uint64_t, size_t, const void *) asm("pthread_setaffinity_np");
    void *freezer_new_vm(void) asm("luaL_newstate");
    void freezer_open_libraries(void *) asm("luaL_openlibs");
    int freezer_load(void *, const char *, size_t, const char *) asm("luaL_loadbuffer");
    void freezer_push(void *, const char *) asm("lua_pushstring");
    int freezer_call(void *, int, int, int) asm("lua_pcall");
    double freezer_result(void *, int) asm("lua_tonumber");
]]
ffi.cdef(DECLARATIONS)
local C = ffi.C

-- A time that was not planned is this near. It is random, since the timer too is set sooner at a system call.
local LEAST_LEAD_MILLISECONDS, LEAD_RANGE_MILLISECONDS = 0.07, 0.1
-- If it is any later, it has to wait for its turn on the core.
local MOST_LATE_MILLISECONDS = 0.05
-- The thread's CPU is read this long before. A planned time that is further off than the second is not waited for.
local READING_MILLISECONDS, MOST_WAIT_MILLISECONDS = 0.015, 1

-- This runs in a VM of its own, so it has no upvalue. It gives the address of the second thread's function.
local function second_vm(declarations)
    local own_ffi = _G.require('ffi')
    own_ffi.cdef(declarations)
    -- A compiled loop would read the shared memory only once.
    _G.require('jit').off()
    -- Should the sampler be held up, so many spins take about 0.1 ms.
    local CLOCK_MONOTONIC, ABSOLUTE, MOST_SPINS = 1, 1, 2500
    local function serve(shared)
        while true do
            own_ffi.C.freezer_wait(shared.semaphore)
            own_ffi.C.freezer_sleep(CLOCK_MONOTONIC, ABSOLUTE, shared.wakes_at, nil)
            shared.has_core = 1
            for _ = 1, MOST_SPINS do
                if shared.is_asked == 0 then
                    break
                end
            end
            shared.has_core = 0
        end
    end
    return tonumber(own_ffi.cast('intptr_t', own_ffi.cast('void (*)(freezer_shared *)', serve)))
end

local shared, second_thread = ffi.new('freezer_shared'), ffi.new('uint64_t[1]')

local function start()
    local vm, code = C.freezer_new_vm(), string.dump(second_vm)
    C.freezer_open_libraries(vm)
    C.freezer_load(vm, code, #code, '=freezer')
    C.freezer_push(vm, DECLARATIONS)
    return C.freezer_call(vm, 1, 1, 0) == 0
        and C.freezer_init(shared.semaphore, 0, 0) == 0
        and C.freezer_start(second_thread, nil, C.freezer_result(vm, -1), shared) == 0
end

return function()
    -- The second thread inherits this slice.
    own_process.set_slice(own_process.SHORTEST_SLICE)
    local is_loaded, has_started = pcall(start)
    own_process.set_slice(own_process.USUAL_SLICE)
    local freezer, placed_on, is_placed, due = {}, nil, false, 0

    -- Has the second thread wake on a core at this time. It needs the core now too, to set its timer.
    function freezer.plan(core, time)
        if core ~= placed_on and is_loaded and has_started then
            local mask = ffi.new('uint8_t[?]', core / 8 + 1)
            mask[core / 8] = 2 ^ (core % 8)
            placed_on, is_placed = core, C.freezer_place(second_thread[0], ffi.sizeof(mask), mask) == 0
        end
        if is_placed then
            due = time
            ffi.copy(shared.wakes_at, linux.timespec(due), ffi.sizeof(shared.wakes_at))
            C.freezer_post(shared.semaphore)
        end
    end

    -- Gives nil if the second thread could not take this core. Otherwise it gives the time `at` which it did, and what
    -- `read_cpu` gave just before.
    function freezer.freeze(core, read_cpu)
        local wait = due - READING_MILLISECONDS - linux.now()
        if core ~= placed_on or wait < 0 or wait > MOST_WAIT_MILLISECONDS then
            freezer.plan(core, linux.now() + LEAST_LEAD_MILLISECONDS + LEAD_RANGE_MILLISECONDS * math.random())
        end
        local frozen = { at = due }
        shared.is_asked = 1
        while is_placed and linux.now() < due + MOST_LATE_MILLISECONDS do
            frozen.cpu_before = frozen.cpu_before or linux.now() > due - READING_MILLISECONDS and read_cpu()
            if shared.has_core == 1 then
                return frozen.cpu_before and frozen
            end
        end
    end

    function freezer.thaw()
        shared.is_asked = 0
    end

    return freezer
end
