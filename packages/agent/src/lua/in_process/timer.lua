-- Starts and stops jit.profile so that no trace is flushed.
--
-- With mode `l` or `f`, start() flushes all traces, and the new ones get so many guards that LuaJIT may give
-- a long loop up for good. So there is no mode. stop() flushes too, except inside a finalizer. So the timer is
-- stopped by a system call, and stop() waits for the collector's next cycle. A recording that starts before
-- then takes the idle profiler over, since a second start() would call stop().

local ffi = require('ffi')
local refuse = require('ljprof.failure').refuse

if not pcall(ffi.typeof, 'ljprof2_timer') then
    ffi.cdef([[
        typedef long ljprof2_timer[4];
        int ljprof2_getitimer(int, long *) asm("getitimer");
        int ljprof2_setitimer(int, const long *, void *) asm("setitimer");
        int ljprof2_sigaction(int, const void *, void *) asm("sigaction");
        void *ljprof2_signal(int, intptr_t) asm("signal");
    ]])
end
local C = ffi.C

local ITIMER_PROF, SIGPROF, SIG_DFL, SIG_IGN = 2, 27, 0, 1
-- The registry holds our hold on the profiler under this key, from start() until stop() has been called.
local KEY = 'ljprof.profiler'
-- Under this one it holds the recording that runs in the process.
local CLAIM_KEY = 'ljprof.claim'

local words, registry = ffi.new('long[64]'), debug.getregistry()

-- The state of ticks that a finalizer has held back. LuaJIT's is that of the first of them.
local timer = { HELD = 'held' }

-- jit.profile and sysprof share the process's one profiling timer.
function timer.is_in_use()
    return C.ljprof2_getitimer(ITIMER_PROF, words) == 0 and (words[0] ~= 0 or words[1] ~= 0)
end

-- A recording that `gives_way` starts only while no other has claimed the profiler, and any other ends it.
function timer.claim(recording, gives_way)
    local earlier = registry[CLAIM_KEY]
    if earlier and earlier.gives_way and not gives_way then
        earlier.recording:stop('gave-way')
    end
    if timer.is_in_use() or earlier and gives_way then
        refuse('busy', 'another profiler is running in the server, and is left alone; try again when it has stopped')
    end
    registry[CLAIM_KEY] = { recording = recording, gives_way = gives_way }
    recording:on_stop(function()
        registry[CLAIM_KEY] = nil
    end)
end

local function set_timer(milliseconds)
    local seconds, microseconds = math.floor(milliseconds / 1000), milliseconds % 1000 * 1000
    C.ljprof2_setitimer(ITIMER_PROF, ffi.new('ljprof2_timer', seconds, microseconds, seconds, microseconds), nil)
end

local function signal_handler()
    C.ljprof2_sigaction(SIGPROF, nil, words)
    return tonumber(words[0])
end

-- A second jit.profile.start() replaces the first.
local function is_ours(hold)
    return registry[hold.key] == hold.callback
end

local function take_profiler(profile, interval)
    local hold = {}
    function hold.callback(...)
        -- An error that left this function would end the process.
        return hold.on_tick and pcall(hold.on_tick, ...)
    end
    -- LuaJIT starts the timer before it handles the timer's signal, whose default is to end the process.
    hold.is_ignoring = signal_handler() == SIG_DFL
    if hold.is_ignoring then
        C.ljprof2_signal(SIGPROF, SIG_IGN)
    end
    profile.start('i' .. interval, hold.callback)
    hold.handler = signal_handler()
    for key, value in next, registry do
        hold.key = rawequal(value, hold.callback) and key or hold.key
    end
    return hold
end

local function release_in_finalizer(profile, hold)
    getmetatable(newproxy(true)).__gc = function(sentinel)
        if hold.on_tick or registry[KEY] ~= hold then
            return
        elseif is_ours(hold) and timer.is_in_use() then
            -- stop() would stop the timer of a sysprof that somebody has started since.
            return newproxy(sentinel)
        elseif is_ours(hold) then
            profile.stop()
        end
        registry[KEY] = nil
        if hold.is_ignoring and signal_handler() == SIG_IGN then
            C.ljprof2_signal(SIGPROF, SIG_DFL)
        end
    end
end

-- In older releases, a tick that is reported inside a finalizer stays marked as due, and no other is reported until the
-- interpreter's hooks are next set up. Switching the JIT to the mode that it has does only that.
function timer.unblock()
    local keep_mode = jit.status() and jit.on or jit.off
    keep_mode()
end

-- Calls `on_tick` as jit.profile does. Returns a function that tells if the ticks are still ours, and one that stops,
-- which first reports any that are held back.
function timer.start(interval, on_tick)
    local has_profile, profile = pcall(require, 'jit.profile')
    if not has_profile then
        refuse('unavailable', 'this LuaJIT was built without jit.profile')
    end
    local hold = registry[KEY]
    if hold and is_ours(hold) and signal_handler() == hold.handler then
        set_timer(interval)
    else
        hold = take_profiler(profile, interval)
    end
    registry[KEY] = hold

    -- The collector counts as stopped inside a finalizer.
    local was_in_finalizer = false
    function hold.on_tick(thread, ticks, state)
        local is_in_finalizer = not collectgarbage('isrunning')
        local is_held = was_in_finalizer and not is_in_finalizer and ticks > 1
        was_in_finalizer = is_in_finalizer
        on_tick(thread, ticks, is_held and timer.HELD or state)
    end

    local function has_ticks()
        return is_ours(hold) and signal_handler() == hold.handler
    end
    return has_ticks,
        function()
            if has_ticks() then
                set_timer(0)
            end
            if was_in_finalizer then
                pcall(timer.unblock)
            end
            hold.on_tick = nil
            release_in_finalizer(profile, hold)
        end
end

return timer
