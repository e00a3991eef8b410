-- Copies of the slots of tables. A copy is made at once, and can then be read a piece at a time.
--
-- It is a table of the same dimensions, so the collector keeps what it holds. Its nodes still link to those of the
-- original, so no key may ever be looked up in it.

local new_table = require('table.new')
local layout = require('ljprof.heap.layout')

local words, pointer, T, SLOT, NODE = layout.words, layout.pointer, layout.table, layout.SLOT, layout.NODE

local function dimensions_of(object)
    local mask = words[object + T.mask]
    return words[object + T.array_size], mask + math.min(mask, 1)
end

local function key_of(slots, nodes)
    return slots * 32 + select(2, math.frexp(nodes))
end

return function()
    -- The `spare` tables are listed by their dimensions.
    local copies, spare, in_use, bytes = {}, {}, {}, 0

    local function put_back(copy, key)
        spare[key] = spare[key] or {}
        table.insert(spare[key], copy)
    end

    -- Allocates a spare table for `object`, unless all copies together would then be over `most_bytes`.
    function copies.reserve(object, most_bytes)
        local slots, nodes = dimensions_of(object)
        local size = T.size + 4 * (SLOT * slots + NODE * nodes)
        if bytes + size <= most_bytes then
            bytes = bytes + size
            put_back(new_table(math.max(slots - 1, 1), nodes), key_of(slots, nodes))
            return true
        end
    end

    -- Whatever may run a finalizer, and so resize the original, comes before the last look at its dimensions.
    local function fill_spare(object)
        local slots, nodes = dimensions_of(object)
        local key = key_of(slots, nodes)
        local copy = spare[key] and table.remove(spare[key])
        if not copy then
            return nil
        end
        in_use[copy] = key
        local address = layout.address_of(copy)
        local to_array, to_nodes = pointer(address + T.array), pointer(address + T.nodes)
        local array, first_node = pointer(object + T.array), pointer(object + T.nodes)
        local is_in_place = words[object + T.array] == 4 * array % 2 ^ 32
            and words[object + T.nodes] == 4 * first_node % 2 ^ 32
        if is_in_place and key_of(dimensions_of(object)) == key then
            layout.copy(to_array, array, SLOT * slots)
            layout.copy(to_nodes, first_node, NODE * nodes)
            -- Any store makes the collector look at a table again.
            copy[0] = copy[0]
            return address
        end
    end

    -- The address of a copy, or nil if there is no room for one.
    function copies.make(object, most_bytes)
        return fill_spare(object) or copies.reserve(object, most_bytes) and fill_spare(object)
    end

    function copies.release_all()
        for copy, key in pairs(in_use) do
            in_use[copy] = nil
            put_back(copy, key)
        end
    end

    return copies
end
