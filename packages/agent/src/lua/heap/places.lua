-- A list of objects that the walk has read, with the fingerprint that each had then. It keeps none of them alive.

local new_table = require('table.new')
local fingerprints = require('ljprof.heap.fingerprints')
local layout = require('ljprof.heap.layout')
local weak = require('ljprof.heap.weak')

local SEGMENT = 128

return function()
    local places, segments = { count = 0 }, {}

    -- One with no `fingerprint` always counts as changed.
    function places.add(object, fingerprint)
        local index = places.count % SEGMENT * 2 + 1
        if index == 1 then
            table.insert(segments, setmetatable(new_table(2 * SEGMENT, 0), weak.VALUES))
        end
        local segment = segments[#segments]
        segment[index], segment[index + 1] = layout.value_at(object), fingerprint
        places.count = places.count + 1
    end

    -- No variable has the object during the `pause`, which would keep it alive.
    local function visit_all(visit, pause)
        for _, segment in ipairs(segments) do
            for index = 1, 2 * SEGMENT, 2 do
                if segment[index] then
                    visit(segment, index, segment[index])
                    pause()
                end
            end
        end
    end

    function places.each(visit, pause)
        visit_all(function(_, _, value)
            visit((layout.address_of(value)))
        end, pause)
    end

    -- Calls `found` with each that has changed. It leaves the list, unless it `stays` to count as changed from now on.
    function places.find_changed(found, pause, stays)
        visit_all(function(segment, index, value)
            local fingerprint, object, kind = segment[index + 1], layout.address_of(value)
            if not fingerprint or fingerprint ~= fingerprints.of(kind, object) then
                segment[index], segment[index + 1] = stays and value or nil, nil
                found(kind, object)
            end
        end, pause)
    end

    return places
end
