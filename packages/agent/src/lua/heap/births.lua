-- Once the collector has freed an object that the walk has seen, another may be born at its address, and would count as
-- the old one. So from then on, each slice first passes the ids of such addresses on to their new objects.
--
-- LuaJIT links each object to the one that was born before it, so a new table leads through all births since the last
-- slice. Userdata have such a list of their own. Strings have none, so their sizes are sent whenever they are met.

local bit = require('bit')
local layout = require('ljprof.heap.layout')
local weak = require('ljprof.heap.weak')

local pointer, store, header_byte, address_of = layout.pointer, layout.store, layout.header_byte, layout.address_of

local STEP, WHITES = 1024, 3
-- This may take a share of each slice, and so many whole slices more. Past that, the walk would hardly get on.
local MOST_SHARE, SPARE_SLICES = 0.75, 50

local function newest()
    return { {}, newproxy() }
end

-- The sweep is about to free an object that has another white than a new one.
local function is_dead(object)
    return bit.band(header_byte(object, 0), WHITES - header_byte(address_of({}), 0) % 4) ~= 0
end

-- Many new objects are garbage, so they can be followed only where the collector `stands_still` meanwhile.
return function(anchors, batch, pace, stands_still)
    -- `collections` counts the markings that have ended, at most one for each pause.
    local births = { collections = 0 }
    -- Whether it has given up, and whether any address was taken until then.
    local is_off, has_passed = not stands_still, not stands_still
    local uncollected, marks, stretches, excess = setmetatable({ {} }, weak.VALUES), newest(), {}, 0
    local slot, pass_on = anchors.slots(1) + layout.SLOT, batch.pass_on

    -- Leaving a trace may run a finalizer, so there is no branch between finding an object and anchoring it.
    local function follow(object, last, is_compiled)
        local count = 0
        for _ = 1, STEP do
            object = pointer(object)
            if is_compiled then
                store(slot, header_byte(object, 1), object)
            end
            if object == last then
                break
            end
            count = pass_on(count, object)
        end
        return object, count
    end

    -- A stretch is the objects that were born after `last` and before `first`. It holds both, so neither may be dead.
    local function shorten(stretch)
        local object, last = address_of(stretch.first), address_of(stretch.last)
        repeat
            local count
            object, count = follow(object, last, batch.is_compiled)
            batch.write_passed(count)
            has_passed = has_passed or count > 0
            if not is_dead(object) then
                stretch.first = layout.value_at(object)
                return object == last and table.remove(stretches)
            end
        until pace.is_long_over()
        table.remove(stretches)
    end

    -- True once the walk may go on.
    function births.catch_up()
        if not uncollected[1] and batch.objects > 0 then
            uncollected[1], births.collections, batch.repeats_strings = {}, births.collections + 1, true
        end
        if births.collections == 0 or is_off then
            return true
        end
        for index, first in ipairs(newest()) do
            table.insert(stretches, { first = first, last = marks[index] })
        end
        while #stretches > 0 and not pace.is_over() do
            shorten(stretches[#stretches])
        end
        layout.clear(slot, 1)
        excess = math.max(excess + pace.share_used() - MOST_SHARE, 0)
        if excess > SPARE_SLICES then
            is_off, stretches = true, {}
        end
        return #stretches == 0
    end

    function births.may_have_missed()
        return is_off and has_passed and births.collections > 0
    end

    function births.end_slice()
        marks = newest()
    end

    births.compiled = { follow }
    return births
end
