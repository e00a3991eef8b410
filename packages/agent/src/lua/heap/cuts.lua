-- Notices a linked list that the program has cut between two slices, just where the walk was about to go on. It keeps
-- the last references that the walk has written, and sees after each pause whether they still stand.

local layout = require('ljprof.heap.layout')
local links = require('ljprof.heap.links')
local stream = require('ljprof.heap.stream')

local O, SLOT, is_like = stream.operations, layout.SLOT, links.is_like

-- There is room for the largest batch, and for several usual ones.
local ENTRIES = 2048
-- A slice has time to look for lists in this many tables.
local MOST_LOOKS = 64
-- What has been freed is nil.
local MAY_BE_NODE = { table = true, ['nil'] = true }

return function(anchors, batch, tables, lists)
    local cuts, last, checked, looks, read = {}, 0, 0, 0, nil
    local value_slots, values = anchors.slots(ENTRIES)
    local operation_slots, operations = anchors.slots(ENTRIES)

    -- Keeps the batch, in a ring.
    function cuts.keep(count)
        local at = last % ENTRIES
        local fitting = math.min(count, ENTRIES - at)
        batch.copy(1, fitting, value_slots + SLOT * (at + 1), operation_slots + SLOT * (at + 1))
        if fitting < count then
            batch.copy(fitting + 1, count - fitting, value_slots + SLOT, operation_slots + SLOT)
        end
        last = last + count
    end

    local function was_read(value)
        if not read then
            read = {}
            for at = 1, math.min(last, ENTRIES) do
                if operations[at] == O.OBJECT and type(values[at]) == 'table' then
                    read[values[at]] = true
                end
            end
        end
        return read[value]
    end

    local function look_in(holder)
        looks = looks + 1
        return looks <= MOST_LOOKS and lists.look_in((layout.address_of(holder)))
    end

    -- Either `holder` has the head of a list, which can then be read again, or it is a node, and the rest is lost.
    local function note_change(holder, key, value)
        local object = layout.address_of(holder)
        if type(rawget(holder, key)) == 'table' then
            return look_in(holder)
        elseif value and type(rawget(value, key)) ~= 'table' and tables.is_small(object) and is_like(value, holder) then
            if is_like(holder, value) and not was_read(value) then
                batch.report_cut(holder)
            end
        end
    end

    function cuts.check()
        local OBJECT, VALUE, type, rawget, rawequal, holder, key = O.OBJECT, O.VALUE, type, rawget, rawequal, nil, nil
        for position = math.max(last - ENTRIES, checked), last - 1 do
            local at = position % ENTRIES + 1
            local operation, value = operations[at], values[at]
            if operation == OBJECT then
                holder = value
            elseif operation == VALUE and type(holder) == 'table' and MAY_BE_NODE[type(value)] then
                if not rawequal(rawget(holder, key), value) then
                    note_change(holder, key, value)
                end
            elseif operation == O.ELEMENT and type(holder) == 'table' and type(value) == 'table' then
                local slot = links.slot_left(holder, value)
                if slot and not look_in(holder) then
                    note_change(holder, slot, value)
                end
            end
            key = value
        end
        checked, looks, read = last, 0, nil
    end

    -- The object in which the walk has lately met this one.
    function cuts.holder_of(value)
        local OBJECT, rawequal, is_met = O.OBJECT, rawequal, false
        for position = last - 1, math.max(last - ENTRIES, 0), -1 do
            local at = position % ENTRIES + 1
            if is_met and operations[at] == OBJECT then
                return values[at]
            end
            is_met = is_met or rawequal(values[at], value)
        end
    end

    return cuts
end
