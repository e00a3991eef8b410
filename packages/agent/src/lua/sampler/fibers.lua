-- Finds Tarantool's scheduler, with no need of symbols, and reads the running fiber and the event loop's clock.

local linux = require('ljprof.sampler.linux')

local MOST_DATA_BYTES, MOST_CORD_BYTES, MOST_FIBER_BYTES, MOST_NAME_BYTES = 64 * 2 ^ 20, 16384, 1024, 256
local STACK_AT, MOST_STACK_BYTES, LOOP_CLOCK_AT = 16, 2 ^ 32, 16

-- A fiber keeps a short name right after the pointer to it.
local function name_offset_of(memory, fiber)
    for offset = 64, fiber % 8 == 0 and fiber > 0 and MOST_FIBER_BYTES or 0, 8 do
        if memory.u64(fiber + offset) == fiber + offset + 8 then
            return offset
        end
    end
end

-- The scheduler's own fiber is part of the cord, which starts with the running fiber and the event loop. That loop
-- starts with the time of day at which it last turned.
local function cord_before(memory, module, name)
    for cord = name - 8, name - MOST_CORD_BYTES, -8 do
        local fiber, loop = memory.u64(cord), memory.u64(cord + 8)
        for _, data in ipairs(module.data) do
            local time = loop >= data.from and loop < data.to and memory.double(loop)
            local name_at = time and time > 1e9 and time < os.time() + 86400 and name_offset_of(memory, fiber)
            if name_at and name - 8 - name_at > cord then
                return { address = cord, loop = loop, name_at = name_at, scheduler = name - 8 - name_at }
            end
        end
    end
end

local function find_cord(memory, module)
    for _, data in ipairs(module.data) do
        local bytes = memory.bytes(data.from, math.min(data.to - data.from, MOST_DATA_BYTES))
        local at = bytes:find('sched\0', 1, true)
        while at do
            local name = data.from + at - 1
            local cord = name % 8 == 0 and memory.u64(name - 8) == name and cord_before(memory, module, name)
            if cord then
                return cord
            end
            at = bytes:find('sched\0', at + 1, true)
        end
    end
end

-- Nil unless `module` is a Tarantool that has started its scheduler.
return function(memory, module)
    local cord = find_cord(memory, module)
    if not cord then
        return nil
    end
    local u64, fibers = memory.u64, { cord = cord.address, scheduler = cord.scheduler, name_at = cord.name_at }

    -- The end of a fiber's stack, if `sp` is on it. Its size comes one or two words after its address.
    function fibers.stack_top(fiber, sp)
        local stack = u64(fiber + STACK_AT)
        for offset = STACK_AT + 8, STACK_AT + 16, 8 do
            local size = u64(fiber + offset)
            if sp >= stack and sp < stack + size and size < math.min(stack, MOST_STACK_BYTES) and size % 8 == 0 then
                return stack + size
            end
        end
    end

    function fibers.running()
        return u64(cord.address)
    end

    -- Takes a fiber's name into the cache of pages.
    function fibers.copy_name(fiber)
        local name = u64(fiber + cord.name_at)
        memory.u8(name + (name == fiber + cord.name_at + 8 and 40 or MOST_NAME_BYTES))
        memory.u8(name)
    end

    function fibers.name_of(fiber)
        return memory.text(u64(fiber + cord.name_at), MOST_NAME_BYTES):match('^%Z*')
    end

    -- When the event loop last turned, in milliseconds of the steady clock.
    function fibers.turned_at()
        return math.min(1e3 * memory.double(cord.loop + LOOP_CLOCK_AT), linux.now())
    end

    return fibers
end
