-- Small tables are too many to be remembered. A sample is read twice, so that the reader can tell where data moved.

local layout = require('ljprof.heap.layout')
local links = require('ljprof.heap.links')
local new_places = require('ljprof.heap.places')
local weak = require('ljprof.heap.weak')

local TABLE, OBJECT = layout.types.TABLE, require('ljprof.heap.stream').operations.OBJECT

-- The objects between two of the sample, at first and as a share of those so far.
local LEAST_GAP, GAP_SHARE = 64, 1 / 2048

return function(batch, tables, lists)
    local sample, places, due = {}, new_places(), 0
    -- The field by which each is linked, if it is a node of a list.
    local keys = setmetatable({}, weak.KEYS)

    -- Takes a table of the batch, if one is due. It starts anywhere, as the objects there come in patterns.
    function sample.draw()
        if batch.objects < due or batch.count == 0 then
            return
        end
        for index = batch.objects % batch.count + 1, batch.count do
            if batch.operations[index] == OBJECT and batch.kinds[index] == TABLE then
                due = batch.objects * (1 + GAP_SHARE) + LEAST_GAP
                local object = batch.addresses[index]
                if tables.is_small(object) then
                    keys[layout.value_at(object)] = links.of(layout.value_at(object))
                    places.add(object)
                end
                return
            end
        end
    end

    -- Ends the drawing, and calls `visit` with each table that may be read again.
    function sample.each(visit, pause)
        due = math.huge
        places.each(function(object)
            -- A second reading would cut a list off at a node that has been unlinked, or go on past what was its end.
            local node = layout.value_at(object)
            local key = keys[node]
            if key and links.table_in(node, key) or not (key or lists.is_node(object)) then
                visit(object)
            end
        end, pause)
    end

    return sample
end
