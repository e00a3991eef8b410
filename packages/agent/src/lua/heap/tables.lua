-- Reads a table that is large or may be weak, a piece at a time. The program may change it between two pieces.

local layout = require('ljprof.heap.layout')
local stream = require('ljprof.heap.stream')
local strengths = require('ljprof.heap.strengths')

local words, pointer, T, O = layout.words, layout.pointer, layout.table, stream.operations
local STRONG, WEAK = strengths.STRONG, strengths.WEAK

local PIECE_SLOTS, MOST_PLAIN_METATABLES = 256, 1000
-- Tables of more slots are left to the end, so that a snapshot that is cut short has the code and its names.
local HUGE_SLOTS = 1024
-- Rehashing moves every entry, so the table is then read again. One that is rehashed all the time is read on as it is.
local MOST_RESTARTS = 4

local function slots_of(object)
    return words[object + T.array_size] + words[object + T.mask]
end

return function(batch, scan, known, finalizers)
    local tables, plain_count = { slots_of = slots_of }, 0

    -- What the keys and the values of a table hold.
    local function strengths_of(object)
        local metatable = pointer(object + T.metatable)
        local mode = metatable ~= 0 and rawget(layout.value_at(metatable), '__mode')
        if object == finalizers then
            return strengths.FINALIZED, STRONG
        elseif type(mode) == 'string' then
            return mode:find('k') and WEAK or STRONG, mode:find('v') and WEAK or STRONG
        elseif plain_count < MOST_PLAIN_METATABLES and not known.plain[metatable] then
            known.plain[metatable], plain_count = true, plain_count + 1
        end
        return STRONG, STRONG
    end

    function tables.is_strong(object)
        local keys, values = strengths_of(object)
        return keys == STRONG and values == STRONG
    end

    function tables.is_small(object)
        return slots_of(object) < scan.MOST_SLOTS
    end

    function tables.is_huge(object)
        return slots_of(object) >= HUGE_SLOTS
    end

    local function begin(object)
        batch.begin(O.OBJECT, object, scan.size_of_table(object), 0)
        local metatable = pointer(object + T.metatable)
        if metatable ~= 0 then
            batch.add(O.METATABLE, layout.types.TABLE, metatable)
        end
    end

    local function next_piece(object, after_piece)
        batch.flush()
        after_piece()
        batch.begin(O.MORE, object, 0, 0)
    end

    -- False if the table was rehashed before its end. It stops there, unless it `goes_on`.
    local function read_once(object, after_piece, goes_on)
        local keys, values = strengths_of(object)
        begin(object)
        local index = 0
        while index < words[object + T.array_size] do
            local last = math.min(index + PIECE_SLOTS, words[object + T.array_size]) - 1
            scan.array(object, index, last, values)
            index = last + 1
            if batch.count >= PIECE_SLOTS / 2 or index % PIECE_SLOTS == 0 then
                next_piece(object, after_piece)
            end
        end

        local nodes, mask, is_whole = pointer(object + T.nodes), words[object + T.mask], true
        index = 0
        while index <= words[object + T.mask] and (is_whole or goes_on) do
            scan.nodes(object, index, math.min(index + PIECE_SLOTS - 1, words[object + T.mask]), keys, values)
            index = index + PIECE_SLOTS
            if index <= words[object + T.mask] then
                next_piece(object, after_piece)
                is_whole = is_whole and nodes == pointer(object + T.nodes) and mask == words[object + T.mask]
            end
        end
        batch.flush()
        return is_whole
    end

    -- `after_piece` is called whenever the batch has been flushed. False if the table was rehashed in its last reading.
    -- With `only_once`, that is its first.
    function tables.read(object, after_piece, only_once)
        for restarts = only_once and MOST_RESTARTS or 0, MOST_RESTARTS do
            if read_once(object, after_piece, restarts == MOST_RESTARTS) then
                return true
            end
        end
        return false
    end

    -- The same, from a copy that copies.lua has made. False if that `is_spoiled` before its end.
    function tables.read_copy(object, after_piece, copy, is_spoiled)
        local function read_stretch(read, from, to)
            while from < to and not is_spoiled() do
                local segment, at = copy.shelf(from)
                local count = math.min(PIECE_SLOTS - at % PIECE_SLOTS, to - from)
                read(layout.address_of(segment), at, at + count - 1, STRONG)
                next_piece(object, after_piece)
                from = from + count
            end
            return from >= to
        end
        begin(object)
        local is_whole = read_stretch(scan.array, copy.first, copy.array_end)
            and read_stretch(scan.pairs, copy.first_entry, copy.entries_end)
        batch.flush()
        return is_whole
    end

    return tables
end
