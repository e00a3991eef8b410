-- Copies of what tables hold. A copy is made at once, and can then be read a piece at a time.
--
-- All copies lie one after another on a shelf of anchors. A copy has the stretches of a table's array that are in use,
-- and then a value and a key for each of its other entries.

local bit = require('bit')
local fingerprints = require('ljprof.heap.fingerprints')
local layout = require('ljprof.heap.layout')

local band, min = bit.band, math.min
local words, pointer, load, move = layout.words, layout.pointer, layout.load, layout.move
local T, SLOT, NODE = layout.table, layout.SLOT, layout.NODE

-- These count slots. A moment has no time to fill more than the most.
local SEGMENT, MOST_ROOM = 4096, 2 ^ 21
-- Where the walk is interpreted, it is faster to let Lua list a table that has more nodes than this.
local FEW_NODES = 1024

-- As in scan.lua, there is no branch between finding a node and anchoring what it holds. The key of an empty node may
-- have been freed.
local function pack_nodes(object, from, to, slot)
    for index = from, to do
        local node = pointer(object + T.nodes) + NODE * band(index, words[object + T.mask])
        local is_used = min(load(node), 1)
        move(slot, node)
        move(slot + SLOT, node + is_used * SLOT)
        slot = slot + is_used * 2 * SLOT
    end
    return slot
end

local function most_slots_of(object)
    return words[object + T.array_size] + 2 * (words[object + T.mask] + 1)
end

local copies = { compiled = { pack_nodes } }

-- The copies may take `bytes` at first. One is given up if it `takes_too_long`.
function copies.new(anchors, bytes, takes_too_long, is_compiled)
    local self, segments, top, room, has_grown = {}, {}, 0, min(bytes / (4 * SLOT), MOST_ROOM), false

    -- The segment that a position is in, the place in it, and that place's address.
    local function shelf(position)
        local number, at = math.floor(position / SEGMENT) + 1, position % SEGMENT
        if not segments[number] then
            segments[number], has_grown = anchors.new(SEGMENT - 1), true
        end
        return segments[number], at, pointer(layout.address_of(segments[number]) + T.array) + SLOT * at
    end

    local function add_array(object, original)
        local size, index = words[object + T.array_size], next(original)
        while type(index) == 'number' and index >= 0 and index < size and index % 1 == 0 do
            local _, at, slot = shelf(top)
            local count, is_late, array = min(SEGMENT - at, size - index), takes_too_long(), pointer(object + T.array)
            -- Whatever may run a finalizer, and so resize the original, comes before this last look at it.
            if is_late or words[object + T.array] ~= 4 * array % 2 ^ 32 or words[object + T.array_size] ~= size then
                return false
            end
            layout.copy(slot, array + SLOT * index, SLOT * count)
            top, index = top + count, next(original, index + count - 1)
        end
        return true
    end

    local function add_nodes(object)
        local index = 0
        while index <= words[object + T.mask] and not takes_too_long() do
            local _, at, slot = shelf(top)
            local count = min((SEGMENT - at) / 2, words[object + T.mask] + 1 - index)
            top = top + (pack_nodes(object, index, index + count - 1, slot) - slot) / SLOT
            index = index + count
        end
        return index > words[object + T.mask]
    end

    local function add_listed(_, original)
        local segment, at = shelf(top)
        top = top - at
        for key, value in next, original do
            if at == SEGMENT then
                if takes_too_long() then
                    return false
                end
                top = top + SEGMENT
                segment, at = shelf(top)
            end
            segment[at], segment[at + 1], at = value, key, at + 2
        end
        top = top + at
        return true
    end

    -- A copy, or nil if there is no room or no time for one. It has the positions of its two parts on the `shelf`.
    function self.make(object)
        if top + most_slots_of(object) > room then
            return nil
        end
        local copy, original = { shelf = shelf, first = top }, layout.value_at(object)
        local is_listed = not is_compiled and words[object + T.mask] > FEW_NODES
        local has_array = is_listed or add_array(object, original)
        copy.array_end, top = top, top + top % 2
        copy.first_entry = top
        if has_array and (is_listed and add_listed or add_nodes)(object, original) then
            copy.entries_end, copy.fingerprint = top, fingerprints.of(layout.types.TABLE, object)
            return copy
        end
        top = copy.first
    end

    -- Allows room for one more table like this. True if a copy of it now has a better chance, as it also has where
    -- the time went into making the shelf.
    function self.allow(object)
        local before, needed = room, most_slots_of(object)
        room = needed <= MOST_ROOM and min(room + needed, MOST_ROOM) or room
        return room > before or has_grown
    end

    function self.release_all()
        top, has_grown = 0, false
    end

    return self
end

return copies
