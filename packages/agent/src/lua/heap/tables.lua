-- Reads a table that is large or may be weak, a piece at a time. The program may change it between two pieces.

local layout = require('ljprof.heap.layout')
local stream = require('ljprof.heap.stream')

local words, pointer, T, O = layout.words, layout.pointer, layout.table, stream.operations

local PIECE_SLOTS, MOST_PLAIN_METATABLES = 256, 1000
-- Rehashing moves every entry, so the table is then read again. One that is rehashed all the time is read on as it is.
local MOST_RESTARTS = 4

return function(batch, scan, known)
    local tables, plain_count = { unsettled = 0 }, 0

    -- What the keys and the values of a table hold.
    local function strengths_of(object)
        local metatable = pointer(object + T.metatable)
        local mode = metatable ~= 0 and rawget(layout.value_at(metatable), '__mode')
        if type(mode) == 'string' then
            return mode:find('k') and scan.WEAK or scan.STRONG, mode:find('v') and scan.WEAK or scan.STRONG
        elseif plain_count < MOST_PLAIN_METATABLES and not known.plain[metatable] then
            known.plain[metatable], plain_count = true, plain_count + 1
        end
        return scan.STRONG, scan.STRONG
    end

    -- False if the table was rehashed before its end, unless `goes_on`.
    local function read_once(object, after_piece, goes_on)
        local keys, values = strengths_of(object)
        batch.begin(O.OBJECT, object, scan.size_of_table(object), 0)
        local metatable = pointer(object + T.metatable)
        if metatable ~= 0 then
            batch.add(O.METATABLE, layout.types.TABLE, metatable)
        end
        local function next_piece()
            batch.flush()
            after_piece()
            batch.begin(O.MORE, object, 0, 0)
        end

        local index = 0
        while index < words[object + T.array_size] do
            local last = math.min(index + PIECE_SLOTS, words[object + T.array_size]) - 1
            scan.array(object, index, last, values)
            index = last + 1
            if batch.count >= PIECE_SLOTS / 2 or index % PIECE_SLOTS == 0 then
                next_piece()
            end
        end

        local nodes, mask, is_whole = pointer(object + T.nodes), words[object + T.mask], true
        index = 0
        while index <= words[object + T.mask] and (is_whole or goes_on) do
            scan.nodes(object, index, math.min(index + PIECE_SLOTS - 1, words[object + T.mask]), keys, values)
            index = index + PIECE_SLOTS
            if index <= words[object + T.mask] then
                next_piece()
                is_whole = is_whole and nodes == pointer(object + T.nodes) and mask == words[object + T.mask]
            end
        end
        batch.flush()
        return is_whole
    end

    -- `after_piece` is called whenever the batch has been flushed.
    function tables.read(object, after_piece)
        for restarts = 0, MOST_RESTARTS do
            if read_once(object, after_piece, restarts == MOST_RESTARTS) then
                return
            end
        end
        tables.unsettled = tables.unsettled + 1
    end

    return tables
end
