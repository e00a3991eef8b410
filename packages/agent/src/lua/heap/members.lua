-- The members of a large table are the small tables just below it, such as a server's connections. They are too many
-- to be remembered, yet they may trade objects with a place that is, such as a pool of buffers. So the walk keeps the
-- fingerprint of a few, and if that changes it reads them all again, right after it has last read those places.

local clear = require('table.clear')
local fingerprints = require('ljprof.heap.fingerprints')
local layout = require('ljprof.heap.layout')
local weak = require('ljprof.heap.weak')

local TABLE = layout.types.TABLE

-- One step visits about this many members, down to that depth.
local STEP, DEPTH = 64, 3
-- More would take so long to read again that they would be out of date anyway.
local MOST_MEMBERS = 2 ^ 17
-- This many huge tables are watched, and as many others.
local MOST_WATCHED = 256

return function(tables)
    local members, watches, counts = {}, {}, { [true] = 0, [false] = 0 }
    local visited, count = setmetatable({}, weak.KEYS), 0

    local function descend(value, depth, visit)
        local object = type(value) == 'table' and count < 2 * STEP and not visited[value] and layout.address_of(value)
        if object and tables.is_small(object) then
            visited[value], count = true, count + 1
            if not visit(object) and depth < DEPTH then
                for _, child in next, value do
                    descend(child, depth + 1, visit)
                end
            end
        end
    end

    -- Visits the members in the entries after `key`. Gives the last key, or nil at the end, and the number of entries.
    local function step(large, key, visit)
        clear(visited)
        count = 0
        for entries = 1, STEP do
            -- The key may be gone, if the program has rehashed the table since the last step.
            local ok, next_key, value = pcall(next, large, key)
            key = next_key
            if not ok or type(key) == 'nil' then
                return nil, entries
            end
            descend(key, 1, visit)
            descend(value, 1, visit)
            if count >= STEP then
                return key, entries
            end
        end
        return key, STEP
    end

    local sum
    local function add_fingerprint(object)
        sum = sum + fingerprints.of(TABLE, object)
    end

    -- The fingerprint of a table's first members, and at most how many it seems to have.
    local function sample(large)
        sum = 0
        local _, entries = step(large, nil, add_fingerprint)
        return sum, tables.slots_of(layout.address_of(large)) * count / entries
    end

    function members.watch(object)
        local is_huge, large = tables.is_huge(object), layout.value_at(object)
        if counts[is_huge] < MOST_WATCHED and tables.slots_of(object) <= MOST_MEMBERS then
            table.insert(watches, setmetatable({ large = large, fingerprint = sample(large) }, weak.VALUES))
            counts[is_huge] = counts[is_huge] + 1
        end
    end

    -- The tables whose members have changed, those with the fewest first. None of them is kept alive through a pause.
    local function find_changed(pause)
        local changed = {}
        for _, watch in ipairs(watches) do
            if watch.large then
                local now, size = sample(watch.large)
                watch.size = size
                changed[#changed + 1] = now ~= watch.fingerprint and watch or nil
                pause()
            end
        end
        table.sort(changed, function(first, second)
            return first.size < second.size
        end)
        return changed
    end

    -- Where `visit` gives true, the table was read at one moment with all that it leads to. A later reading of the end
    -- of a list there would cut off the rest.
    function members.visit_changed(visit, after_step)
        local left = MOST_MEMBERS
        for _, watch in ipairs(find_changed(after_step)) do
            left = left - watch.size
            if left < 0 then
                return
            end
            repeat
                watch.key = watch.large and step(watch.large, watch.key, visit)
                after_step()
            until type(watch.key) == 'nil'
        end
    end

    return members
end
