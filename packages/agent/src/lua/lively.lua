-- Counts the fibers that keep moving as they were in one instant. A wait that is over before it can be read takes the
-- stack of another such wait of its kind, which was copied within an instant.

local picks = require('ljprof.picks')

-- The thread stands still meanwhile, so only this many fibers are looked at, and this many stacks are copied.
local MOST_FIBERS, COPIES = 128, 4
-- Such fibers move in step, so many rounds tell more than many reads in each.
local READS = 8
-- A fiber's heat counts its moves in about the last ten rounds.
local KEPT_HEAT, LIVELY_HEAT = 0.9, 2

-- Brings an entry of the census up to date with its fiber's mark. If it waits in an unknown place, it joins `lists`.
local function follow(source, entry, lists)
    local mark, kind = source.mark(entry.fiber)
    local has_moved = mark ~= entry.mark
    entry.heat = KEPT_HEAT * (entry.heat or 0) + (has_moved and 1 or 0)
    entry.stack, entry.mark = not has_moved and entry.stack or nil, mark
    if kind and not entry.stack then
        picks.enlist(lists, kind, entry)
    end
end

local function lively_among(moving)
    local lively, count = {}, 0
    for fiber, entry in pairs(moving) do
        if (entry.heat or 0) > LIVELY_HEAT and count < MOST_FIBERS then
            lively[fiber], count = entry, count + 1
        end
    end
    return lively
end

-- Gives the lists of those whose stacks are unknown, and the copies by entry; or nil if there was no such instant.
local function catch(source, lively)
    local lists, copies = {}, {}
    local function prepare()
        for fiber in pairs(lively) do
            source.mark(fiber)
        end
    end
    local function copy()
        for _, entry in pairs(lively) do
            follow(source, entry, lists)
        end
        local first = math.random(MOST_FIBERS)
        for turn = first, lists[1] and first + COPIES - 1 or 0 do
            local list = lists[turn % #lists + 1]
            local entry = list[math.random(#list)]
            copies[entry] = copies[entry] or source.copy(entry.fiber)
        end
    end
    return next(lively) and source.at_one_moment(prepare, copy) and lists or nil, copies
end

local function new_counter(source)
    -- By kind: the `stack` of a wait that was soon over, and the milliseconds of those that were `missed`.
    local stand_ins = {}

    local function stand_in_for(kind)
        stand_ins[kind] = stand_ins[kind] or { missed = 0 }
        return stand_ins[kind]
    end

    local function goes_on(entry)
        return source.mark(entry.fiber) == entry.mark
    end

    local function count_unknown(lists, copies, span, add)
        local kinds = {}
        for entry, copied in pairs(copies) do
            local stack, _, kind = source.decode(copied)
            entry.stack, kinds[entry] = stack, kind
        end
        local picked = picks.pick_from(lists, READS)
        source.refresh()
        for _, pick in ipairs(picked) do
            if not copies[pick.entry] and goes_on(pick.entry) then
                local stack, mark = source.read(pick.entry.fiber)
                pick.entry.stack = mark == pick.mark and stack or nil
            end
        end
        source.refresh()
        for entry, kind in pairs(kinds) do
            if not goes_on(entry) then
                stand_in_for(kind).stack = entry.stack
            end
        end
        for _, pick in ipairs(picked) do
            local stand_in, amount = stand_in_for(pick.kind), pick.weight * span
            if goes_on(pick.entry) or pick.entry.stack and not stand_in.stack then
                add(pick.entry.stack, amount)
            elseif stand_in.stack then
                add(stand_in.stack, amount + stand_in.missed)
                stand_in.missed = 0
            else
                stand_in.missed = stand_in.missed + amount
            end
        end
    end

    -- Calls `add` with a stack, which may be nil, and its milliseconds, of which each fiber has `span`. Gives the
    -- fibers of `moving` that it has counted so.
    return function(moving, span, add)
        local lively = source.at_one_moment and lively_among(moving) or {}
        local lists, copies = catch(source, lively)
        if not lists then
            return {}
        end
        for _, entry in pairs(lively) do
            add(entry.stack, span)
        end
        count_unknown(lists, copies, span, add)
        return lively
    end
end

return { follow = follow, new_counter = new_counter }
