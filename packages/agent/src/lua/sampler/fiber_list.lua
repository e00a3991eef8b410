-- Finds the scheduler's list of living fibers, and each fiber's count of switches. Their places differ between
-- releases, so they are found in the process itself, and checked there.

local MOST_FIBERS, CHECKED_FIBERS, TRIES, FIRST_FIELD_AT = 2 ^ 21, 16, 4, 32
-- A link of a list is the address of the previous link, and then that of the next.
local PREVIOUS_AT, NEXT_AT = 0, 8

-- A fiber starts with its saved stack pointer, and one that has ended has no name.
local function is_living(memory, fibers, fiber)
    return fibers.stack_top(fiber, memory.u64(fiber)) and fibers.name_of(fiber) ~= ''
end

-- The oldest fibers of a list, if it is one of living fibers that have their links at `link_at`.
local function oldest_fibers(memory, fibers, head, link_at)
    local found, link = {}, memory.u64(head + PREVIOUS_AT)
    while link ~= head and #found < CHECKED_FIBERS do
        if link % 8 ~= 0 or not is_living(memory, fibers, link - link_at) then
            return nil
        end
        table.insert(found, link - link_at)
        link = memory.u64(link + PREVIOUS_AT)
    end
    return found[1] and found
end

-- A fiber that has yielded names the scheduler as its caller. Its count of switches comes next, and then its id.
local function switches_offset(memory, fibers, examples, link_at)
    for offset = FIRST_FIELD_AT, link_at - 24, 8 do
        for _, fiber in ipairs(examples) do
            if memory.u64(fiber + offset) == fibers.scheduler then
                local own, schedulers = memory.u32(fiber + offset + 8), memory.u32(fibers.scheduler + offset + 8)
                return own > 0 and schedulers > 0 and offset + 8
            end
        end
    end
end

local function find_layout(memory, fibers)
    for head = fibers.cord + 16, fibers.scheduler - 16, 8 do
        local last = memory.u64(head + PREVIOUS_AT)
        local is_list = last % 8 == 0 and last ~= head and memory.u64(last + NEXT_AT) == head
        for link_at = FIRST_FIELD_AT, is_list and fibers.name_at or 0, 8 do
            local examples = oldest_fibers(memory, fibers, head, link_at)
            if examples then
                return head, link_at, switches_offset(memory, fibers, examples, link_at)
            end
        end
    end
end

-- Nil if they cannot be found.
return function(memory, fibers)
    local head, link_at, switches_at
    for _ = 1, TRIES do
        if not switches_at then
            memory.forget()
            head, link_at, switches_at = find_layout(memory, fibers)
        end
    end
    if not switches_at then
        return nil
    end
    local u32, u64, list, is_behind = memory.u32, memory.u64, {}, true

    -- False if the walk has lost its way, as it does at a fiber that has just ended.
    local function walk(found, direction, is_old)
        local link = u64(head + direction)
        for _ = 1, MOST_FIBERS do
            local fiber = link - link_at
            if link == head or is_old and is_old(fiber) then
                return true
            elseif
                link % 8 ~= 0
                or found[fiber]
                or u64(fiber + fibers.name_at) == 0
                or link < head + 256 and link > fibers.cord
            then
                return false
            end
            found[#found + 1], found[fiber] = fiber, true
            link = u64(link + direction)
        end
    end

    -- A new fiber goes to the front. A walk of the whole list starts from the back, where it changes least.
    function list.fibers(is_old)
        local all = {}
        for _ = 1, TRIES do
            local found = {}
            memory.forget()
            local is_whole = walk(found, is_behind and PREVIOUS_AT or NEXT_AT, not is_behind and is_old)
            all = (is_whole or #found > #all) and found or all
            if is_whole then
                is_behind = false
                return all
            end
        end
        is_behind = true
        return all
    end

    -- Newer releases have made the id longer, and so have zeros before it.
    function list.id_of(fiber)
        local short = u32(fiber + switches_at + 4)
        return short > 0 and short or u32(fiber + switches_at + 8)
    end

    -- A number that changes whenever the fiber runs, or its structure is used for another one.
    function list.mark(fiber)
        local id = list.id_of(fiber)
        return u32(fiber + switches_at) % 2 ^ 24 + id % 2 ^ 16 * 2 ^ 24 + u32(fiber) / 8 % 2 ^ 12 * 2 ^ 40
    end

    -- Whether the fiber waits, and has not run since its structure came into the cache of pages. That cache is kept.
    function list.is_unchanged(fiber)
        local probes = memory.probes
        probes.set(0, fibers.cord)
        probes.set(1, fiber)
        probes.set(2, fiber + switches_at)
        probes.read(3, true)
        return probes.word(0, 0) ~= fiber
            and probes.word(1, 0) == u64(fiber)
            and probes.word(2, 0) == u64(fiber + switches_at)
            and probes.word(2, 1) == u64(fiber + switches_at + 8)
    end

    return list
end
