-- Reads the fibers that keep moving as they were in one instant. Their waits may be too short to be read in any other
-- way: one that is over by then would lose its time to a longer one.

local draw = require('ljprof.picks').draw

-- The thread stands still meanwhile, so only this many fibers are looked at, and this many stacks are copied.
local MOST_FIBERS, COPIES = 128, 4
-- A fiber's heat counts its moves in about the last ten rounds.
local KEPT_HEAT, LIVELY_HEAT = 0.9, 1.5

-- Brings an entry of the census up to date with its fiber's mark, and gives its kind.
local function follow(source, entry)
    local mark, kind = source.mark(entry.fiber)
    local has_moved = mark ~= entry.mark
    entry.heat = KEPT_HEAT * (entry.heat or 0) + (has_moved and 1 or 0)
    entry.stack, entry.mark = not has_moved and entry.stack or nil, mark
    return kind
end

-- Calls `add` with a stack, which may be nil, and its milliseconds, of which each fiber has `span`. Gives the fibers
-- of `moving` that it has counted so.
local function read(source, moving, span, add)
    local lively, count = {}, 0
    for fiber, entry in pairs(source.at_one_moment and moving or {}) do
        if (entry.heat or 0) > LIVELY_HEAT and count < MOST_FIBERS then
            lively[fiber], count = entry, count + 1
        end
    end

    local copies, weight = {}, nil
    local function prepare()
        for fiber in pairs(lively) do
            source.mark(fiber)
        end
    end
    local function copy()
        local unread = {}
        for _, entry in pairs(lively) do
            unread[#unread + 1] = follow(source, entry) and not entry.stack and entry or nil
        end
        weight = math.max(1, #unread / COPIES)
        for _ = 1, math.min(#unread, COPIES) do
            local entry = draw(unread)
            copies[entry] = source.copy(entry.fiber)
        end
    end
    if count == 0 or not source.at_one_moment(prepare, copy) then
        return {}
    end

    for _, entry in pairs(lively) do
        if copies[entry] then
            entry.stack = source.decode(copies[entry])
        end
        add(entry.stack, copies[entry] and span * weight or span)
    end
    return lively
end

return { follow = follow, read = read }
