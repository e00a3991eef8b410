-- Reads the stacks of a random few of the fibers that have moved since the census's last round, and weighs them.

local READS = 48

-- Takes a random item out of a list.
local function draw(list)
    local index = math.random(#list)
    local item = list[index]
    list[index] = list[#list]
    list[#list] = nil
    return item
end

-- Adds an entry of the census to the list for its `kind`.
local function enlist(lists, kind, entry)
    lists.by_kind = lists.by_kind or {}
    if not lists.by_kind[kind] then
        lists.by_kind[kind] = { kind = kind }
        table.insert(lists, lists.by_kind[kind])
    end
    table.insert(lists.by_kind[kind], entry)
end

-- Takes about so many fibers out of the lists, and as many from each. Those of a rare kind come first.
local function pick_from(lists, reads)
    local picks = {}
    table.sort(lists, function(a, b)
        return #a < #b
    end)
    for _, list in ipairs(lists) do
        local count = math.min(#list, math.ceil(reads / #lists))
        local weight = #list / count
        for _ = 1, count do
            local entry = draw(list)
            table.insert(picks, { entry = entry, mark = entry.mark, kind = list.kind, weight = weight })
        end
    end
    return picks
end

-- A wait may be over before it has been read. Its time then goes to a stand-in: that fiber's last wait of the same
-- kind that was read. One that was over by the end of its round is preferred, as it was about as short.
local function stand_in_for(entry, kind, is_needed)
    if is_needed then
        entry.stand_ins = entry.stand_ins or {}
        entry.stand_ins[kind] = entry.stand_ins[kind] or { missed = 0 }
    end
    return entry.stand_ins and entry.stand_ins[kind]
end

local function add_picked(source, pick, span, add)
    local entry = pick.entry
    if entry.mark == pick.mark then
        add(entry.stack, pick.weight * span)
    else
        local stand_in = stand_in_for(entry, pick.kind, true)
        stand_in.missed = stand_in.missed + pick.weight * span
    end
    local is_short = pick.kind_read and source.mark(entry.fiber) ~= entry.mark
    local own = pick.kind_read and stand_in_for(entry, pick.kind_read, is_short)
    if own and (is_short or not own.is_short) then
        own.stack, own.is_short = entry.stack, is_short
    end
    for _, stand_in in pairs(entry.stand_ins or {}) do
        if stand_in.stack and stand_in.missed > 0 then
            add(stand_in.stack, stand_in.missed)
            stand_in.missed = 0
        end
    end
end

-- `lists` has a list of the census's entries for each `kind`. Calls `add` with a stack, which may be nil, and its
-- milliseconds, of which each fiber has `span`.
local function read(source, lists, span, add)
    local picks = pick_from(lists, READS)
    for _, pick in ipairs(picks) do
        pick.entry.stack, pick.entry.mark, pick.kind_read = source.read(pick.entry.fiber)
    end
    if source.refresh then
        source.refresh()
    end
    for _, pick in ipairs(picks) do
        add_picked(source, pick, span, add)
    end
end

return { draw = draw, enlist = enlist, pick_from = pick_from, read = read }
