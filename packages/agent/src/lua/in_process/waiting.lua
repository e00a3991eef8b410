-- Shows the census the waiting fibers from inside the process. Each fiber that runs Lua has its coroutine in the
-- registry's array. Its name and its request cannot be had there, and it is seen to have run only if it has moved.

local fiber = require('fiber')
local Samples = require('ljprof.samples')
local new_census = require('ljprof.census')
local new_stack_reader = require('ljprof.in_process.stacks')
local place = require('ljprof.in_process.place')
local wait_marker = require('ljprof.wait_marker')

local getinfo, registry = debug.getinfo, debug.getregistry()

-- The census holds the thread for this many milliseconds at a time, and takes this share of it.
local SLICE_MILLISECONDS, THREAD_SHARE, STACKS_MILLISECONDS = 0.5, 0.01, 2000
local MOST_PLACES, SLOTS_AT_ONCE = 10000, 256

-- A coroutine that has yielded to its resumer is no fiber.
local function is_programs_fiber(thread)
    local top = getinfo(thread, 0, 'f')
    for level = 1, place.LEVELS do
        local info = getinfo(thread, level, 'S')
        if info and info.source:find('^=ljprof/') then
            return false
        end
    end
    return top ~= nil and top.func ~= coroutine.yield
end

local function new_source(samples, own_thread, pause)
    local source = { marks_places = true }

    function source.list()
        local slots = {}
        for slot = 1, #registry do
            slots[#slots + 1] = type(registry[slot]) == 'thread' and slot or nil
            if slot % SLOTS_AT_ONCE == 0 then
                pause()
            end
        end
        return slots
    end

    -- By slot, the coroutine that was last seen there, its address, and how many have been.
    local threads, addresses, serials = {}, {}, {}
    local is_shown, places = {}, 0

    function source.mark(slot)
        pause()
        local thread = registry[slot]
        if type(thread) ~= 'thread' or thread == own_thread or thread == coroutine.running() then
            threads[slot] = nil
            return nil
        elseif threads[slot] ~= thread then
            threads[slot], addresses[slot], serials[slot] = thread, place.address_of(thread), (serials[slot] or 0) + 1
        end
        local kind = place.at(addresses[slot])
        if kind and is_shown[kind] == nil then
            is_shown, places = places % MOST_PLACES > 0 and is_shown or {}, places + 1
            is_shown[kind] = is_programs_fiber(thread)
        end
        if kind and is_shown[kind] then
            return serials[slot] % 2 ^ 20 * 2 ^ 32 + kind, kind
        end
    end

    local function define(self)
        pause()
        if self.stretch ~= samples.stretch then
            local frames = { self.marker and samples:named_frame('marker', self.marker) }
            for _, call in ipairs(self.calls) do
                table.insert(frames, call == Samples.LEFT_OUT and call or samples[call[1]](samples, unpack(call, 2)))
            end
            frames[1] = frames[1] or samples:named_frame('marker', '[unattributed]')
            self.number, self.stretch = samples:stack(0, frames), samples.stretch
        end
        return self.number
    end

    -- The numbers of frames last only for a stretch of the samples, so a stack is kept as the calls that define them.
    local calls_of = new_stack_reader({
        lua_frame = function(_, ...)
            return { 'lua_frame', ... }
        end,
        named_frame = function(_, ...)
            return { 'named_frame', ... }
        end,
    })

    function source.read(slot)
        local mark, kind = source.mark(slot)
        local stack = mark and { define = define, calls = calls_of(registry[slot], 0) }
        for _, call in ipairs(stack and stack.calls or {}) do
            stack.marker = stack.marker or call ~= Samples.LEFT_OUT and wait_marker(call[2])
        end
        return stack, mark, kind
    end

    return source
end

-- Starts the census in a fiber of its own. Returns the function that ends it, which gives false until it has ended.
-- `set_working` is told when the census takes the thread, and when it lets go.
return function(recording, samples, options, set_working)
    local system, spent, has_ended = recording.system, 0, false
    local slice_start, cpu_before

    local function start_slice()
        slice_start, cpu_before = system.milliseconds('steady'), system.milliseconds('thread')
    end

    local function rest(milliseconds)
        spent = spent + system.milliseconds('thread') - cpu_before
        set_working(false)
        fiber.sleep(milliseconds / 1e3)
        set_working(true)
        start_slice()
    end

    local census = new_census(
        new_source(samples, options.own_fiber and coroutine.running(), function()
            return system.milliseconds('steady') > slice_start + SLICE_MILLISECONDS and rest(0)
        end),
        samples
    )

    local function run()
        place.check_layout()
        start_slice()
        if options.stacks then
            return census.write_all(function()
                return recording:elapsed() > STACKS_MILLISECONDS
            end)
        end
        local is_first = true
        while not recording.reason do
            spent = 0
            census.round(recording:elapsed())
            rest(0)
            local pause = math.max(recording.interval, is_first and 0 or spent / THREAD_SHARE) * (0.5 + math.random())
            local due = recording:elapsed() + pause
            while not recording.reason and recording:elapsed() < due do
                rest(math.min(due - recording:elapsed(), 50))
            end
            is_first = false
        end
        if not recording.finished then
            census.round(recording:elapsed())
            census.write_still(recording:elapsed())
        end
    end

    fiber.new(function()
        fiber.name('ljprof')
        set_working(true)
        recording:attempt(run)
        set_working(false)
        has_ended = true
    end)
    return function()
        return has_ended or not recording.is_watched
    end
end
