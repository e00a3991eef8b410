-- Freezes a thread that runs on another core, at a moment that owes nothing to what it does.
--
-- A request to stop takes microseconds to reach that core, but a system call sees it at once. So each call would get
-- the samples of the code around it. A timer has no such delay. The sampler therefore has a second thread, which wakes
-- by a timer on the other core, and keeps that core until the request has been made.

local ffi = require('ffi')
local linux = require('ljprof.sampler.linux')
local new_threads = require('ljprof.sampler.threads')
local own_process = require('ljprof.sampler.own_process')
local system = require('ljprof.system')

-- `plans` is the number of the last plan. That of the plan whose core is wanted is `asked`, and is `held` while the
-- second thread has that core. So a timer of an earlier plan, which may be on its way, holds nothing.
local DECLARATIONS = [[
    typedef struct { int plans[1], id, asked, held; long wakes_at[2]; } freezer_shared;
    int freezer_syscall(long, const int *, long, long, const long *, void *, long) asm("syscall");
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

local SYS_FUTEX, FUTEX_WAKE = 202, 129
-- On a shared virtual machine a timer can be this late.
local MOST_LATE_MILLISECONDS = 0.15
-- A kernel that is not preemptible first ends a system call. A longer wait for the core is a refusal.
local MOST_QUEUED_MILLISECONDS = 0.05
-- The thread's CPU is read this long before. A planned time that is further off than the second is not waited for.
local READING_MILLISECONDS, MOST_WAIT_MILLISECONDS = 0.015, 1.5
-- The sampler sleeps through most of a longer wait, and leaves its core to the thread's clients.
local MOST_SPIN_MILLISECONDS = 0.3
-- A time that was not planned is random, since the timer too is set sooner at a system call. Before it, the second
-- thread must get the core to set that timer, and then earn its next turn.
local LEAST_LEAD_MILLISECONDS, LEAD_RANGE_MILLISECONDS = 0.2, 0.1

-- This runs in a VM of its own, so it has no upvalue. It gives the address of the second thread's function.
local function second_vm(declarations)
    local own_ffi = _G.require('ffi')
    own_ffi.cdef(declarations)
    -- A compiled loop would read the shared memory only once.
    _G.require('jit').off()
    -- Should the sampler be held up, so many spins take about 0.1 ms.
    local MOST_SPINS = 2500
    local GETTID, FUTEX, WAIT_UNTIL, ANY_WAKER, ETIMEDOUT = 186, 202, 137, -1, 110
    local function serve(shared)
        local syscall, done = own_ffi.C.freezer_syscall, 0
        shared.id = syscall(GETTID, nil, 0, 0, nil, nil, 0)
        while true do
            -- A new plan ends the wait, and so does the time of this one.
            local plan = shared.plans[0]
            local time = plan ~= done and shared.wakes_at or nil
            if
                syscall(FUTEX, shared.plans, WAIT_UNTIL, plan, time, nil, ANY_WAKER) < 0
                and own_ffi.errno() == ETIMEDOUT
            then
                done, shared.held = plan, plan
                for _ = 1, MOST_SPINS do
                    if shared.asked ~= plan then
                        break
                    end
                end
                shared.held = 0
            end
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
        and C.freezer_start(second_thread, nil, C.freezer_result(vm, -1), shared) == 0
end

return function()
    -- The second thread inherits this slice.
    own_process.set_slice(own_process.SHORTEST_SLICE)
    local is_loaded, has_started = pcall(start)
    local freezer, placed_on, is_placed, due = {}, nil, false, 0
    local second, waited

    local function has_core()
        return shared.held == shared.plans[0]
    end

    -- Has the second thread wake on a core at this time. It needs the core now too, to set its timer.
    function freezer.plan(core, time)
        if core ~= placed_on and is_loaded and has_started then
            local mask = ffi.new('uint8_t[?]', core / 8 + 1)
            mask[core / 8] = 2 ^ (core % 8)
            placed_on, is_placed = core, C.freezer_place(second_thread[0], ffi.sizeof(mask), mask) == 0
        end
        due = time
        if is_placed then
            ffi.copy(shared.wakes_at, linux.timespec(due), ffi.sizeof(shared.wakes_at))
            shared.plans[0] = shared.plans[0] + 1
            C.freezer_syscall(SYS_FUTEX, shared.plans, FUTEX_WAKE, 1, nil, nil, 0)
        end
    end

    -- Has the second thread keep this core until it is thawed: from the planned time, if that is at least `least` from
    -- now, and otherwise after `lead`. Gives that time, and what /proc says of the second thread if it is there.
    function freezer.ask(core, least, lead)
        local now = linux.now()
        if core ~= placed_on or due < now + least or due > now + MOST_WAIT_MILLISECONDS then
            freezer.plan(core, now + lead)
        end
        shared.asked, waited = shared.plans[0], nil
        second = second or shared.id ~= 0 and new_threads(system.process_id(), shared.id)
        return due, is_placed and second
    end

    -- As `threads.watch_waits`, for the second thread that was asked. `was_refused` counts from here too.
    function freezer.watch_waits()
        waited = second.watch_waits()
        return waited
    end

    -- Spins until the second thread has the core that was asked for. False if it is late.
    function freezer.await()
        while not has_core() and linux.now() < due + MOST_LATE_MILLISECONDS do
        end
        return has_core()
    end

    -- Gives nil if the second thread could not take this core. Otherwise it gives the time `at` which it did, and what
    -- `read_cpu` gave just before.
    function freezer.freeze(core, read_cpu)
        local lead = LEAST_LEAD_MILLISECONDS + LEAD_RANGE_MILLISECONDS * math.random()
        if select(2, freezer.ask(core, READING_MILLISECONDS, lead)) then
            if due - linux.now() > MOST_SPIN_MILLISECONDS then
                linux.sleep_until(due - MOST_SPIN_MILLISECONDS / 2)
            end
            while linux.now() < due - READING_MILLISECONDS do
            end
            -- Its wait to set the timer is over by now, and does not count.
            freezer.watch_waits()
            local cpu_before = not has_core() and read_cpu()
            return cpu_before and freezer.await() and { at = due, cpu_before = cpu_before } or nil
        end
    end

    -- After a stop: whether the scheduler has kept the second thread waiting. A freeze may also fail
    -- because its timer or the sampler is late, which says nothing of the next.
    function freezer.was_refused()
        return not waited or waited() > MOST_QUEUED_MILLISECONDS
    end

    function freezer.thaw()
        shared.asked = 0
    end

    return freezer
end
