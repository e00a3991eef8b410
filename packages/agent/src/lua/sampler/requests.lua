-- Tells which iproto request a fiber serves. The function that runs it saves the address of its message near the
-- top of the fiber's stack. A message counts only if its handler is one of the stack's native frames.

local USUAL_BYTES, TOP_BYTES, LOWEST_ADDRESS, HIGHEST_ADDRESS, MOST_NAME_BYTES = 256, 768, 65536, 2 ^ 47, 200
-- A message starts with a link, its route, its hop on that route, its connection, and the request's header.
local ROUTE_AT, HOP_AT, TYPE_AT, SYNC_AT, BODY_FROM, BODY_TO, MESSAGE_BYTES = 8, 16, 32, 48, 72, 136, 224
local FUNCTION_NAME_KEY, MOST_HEADER_BYTES, MOST_REMEMBERED = 0x22, 48, 10000

local KINDS = {
    'select',
    'insert',
    'replace',
    'update',
    'delete',
    'call',
    'auth',
    'eval',
    'upsert',
    'call',
    'sql',
    'nop',
    'sql',
    'begin',
    'commit',
    'rollback',
    'insert',
    [64] = 'ping',
    [65] = 'join',
    [66] = 'subscribe',
    [68] = 'vote',
    [69] = 'join',
    [70] = 'register',
    [73] = 'id',
    [74] = 'watch',
    [75] = 'watch',
    [77] = 'watch',
}

-- The ways to write a number in MessagePack.
local function encodings_of(number)
    local encodings, bytes, rest = { number < 128 and string.char(number) or nil }, '', number
    for size = 1, 8 do
        bytes, rest = string.char(rest % 256) .. bytes, math.floor(rest / 256)
        local mark = ({ 0xcc, 0xcd, nil, 0xce, [8] = 0xcf })[size]
        encodings[#encodings + 1] = mark and rest == 0 and string.char(mark) .. bytes or nil
    end
    return encodings
end

return function(memory)
    local u8, u64, probes, requests, pointers = memory.u8, memory.u64, memory.probes, {}, {}

    local function is_pointer(value)
        return value > LOWEST_ADDRESS and value < HIGHEST_ADDRESS
    end

    -- The request's body, and within it the name of the procedure. The message points at both.
    local function packet_of(message)
        for at = message + BODY_FROM, message + BODY_TO, 8 do
            local body, size = u64(at), u64(at + 8)
            for field = at + 16, is_pointer(body) and size < 2 ^ 31 and message + MESSAGE_BYTES or 0, 8 do
                if u64(field) > body and u64(field) < body + size then
                    return body, u64(field)
                end
            end
        end
    end

    -- Searches the stack between two depths. The highest message counts, as lower slots may still point at others.
    local function search(sp, top, fiber, program, from, to)
        local program_end = program.data[#program.data].to
        local count = 0
        for slot = top - from - 8, top - to, -8 do
            local message = u64(slot)
            local is_elsewhere = (message < sp or message > top) and (message < program.start or message > program_end)
            if
                is_pointer(message)
                and message % 8 == 0
                and is_elsewhere
                and message ~= fiber
                and message ~= pointers[count - 1]
            then
                probes.set(count, message + ROUTE_AT)
                pointers[count], count = message, count + 1
            end
        end
        probes.read(count)
        for index = 0, count - 1 do
            local message, route, hop = pointers[index], probes.word(index, 0), probes.word(index, 1)
            local kind = is_pointer(route)
                and route == hop
                and route ~= message + ROUTE_AT
                and KINDS[memory.u32(message + TYPE_AT)]
            if kind then
                local body, name = packet_of(message)
                if name and kind == 'call' then
                    u8(body - MOST_HEADER_BYTES)
                    memory.preload(name - 1, name + MOST_NAME_BYTES)
                end
                return u64(message + HOP_AT) == hop and message or nil
            end
        end
    end

    -- Finds the message while the thread is stopped, and takes it and its procedure's name into the cache of pages.
    -- Each pointer that is tried lengthens the stop, so the usual part comes first, and none below the `lowest` slot.
    function requests.copy(sp, lowest, top, fiber, program)
        return search(sp, top, fiber, program, 0, math.min(USUAL_BYTES, top - lowest))
            or search(sp, top, fiber, program, USUAL_BYTES, math.min(TOP_BYTES, top - lowest))
    end

    function requests.handler_of(message)
        return u64(u64(message + HOP_AT))
    end

    -- When a call first yields, the server frees its packet, and a later request of that client may overwrite it.
    local function is_intact(message, body)
        local sync, header = u64(message + SYNC_AT), memory.text(body - MOST_HEADER_BYTES, MOST_HEADER_BYTES)
        for _, encoding in ipairs(encodings_of(sync)) do
            if sync == 0 or header:find('\1' .. encoding, 1, true) then
                return true
            end
        end
    end

    local function name_in_packet(at)
        local mark = u8(at)
        local length = mark >= 0xa0 and mark < 0xc0 and mark - 0xa0 or mark == 0xd9 and u8(at + 1)
        return u8(at - 1) == FUNCTION_NAME_KEY
                and length
                and length <= MOST_NAME_BYTES
                and memory.text(at + (mark == 0xd9 and 2 or 1), length)
            or nil
    end

    -- The call's context, on the C stack, still has the place and the length of the name. So of the `candidates`,
    -- which are the global names of the outermost Lua function, only one of that length can be it.
    local function name_among(candidates, name_at, from, top)
        local found
        for _, name in ipairs(candidates) do
            for slot = from, top - 16, 8 do
                local place = memory.u32(slot + 8) == #name and u64(slot)
                if
                    place
                    and (
                        place == name_at + 1
                        or place == name_at + 2
                        or is_pointer(place) and memory.text(place, #name) == name
                    )
                then
                    if found and found ~= name then
                        return nil
                    end
                    found = name
                end
            end
        end
        return found
    end

    -- After a tail call, the outermost function is not the procedure, and its own name may have the same length. So
    -- this has, by function and length, the name that whole packets have shown; or false if they have shown several.
    local seen_names, seen_count = {}, 0

    local function remember(procedure, name)
        local key = procedure .. ' ' .. #name
        if seen_count == MOST_REMEMBERED then
            seen_names, seen_count = {}, 0
        end
        local seen = seen_names[key]
        seen_names[key], seen_count = (seen == nil or seen == name) and name, seen_count + (seen == nil and 1 or 0)
    end

    local function name_of_call(message, outer)
        local body, name_at = packet_of(message)
        local name = body and is_intact(message, body) and name_in_packet(name_at)
        if not (body and outer and outer.procedure) then
            return name
        elseif name then
            remember(outer.procedure, name)
            return name
        end
        name = name_among(outer.candidates(), name_at, outer.from, outer.top)
        local seen = name and seen_names[outer.procedure .. ' ' .. #name]
        return (seen == nil or seen == name) and name
    end

    -- Such as `[sql]`, or `[call] NAME`. `outer` is the part of the C stack above the Lua frames, with the outermost
    -- function as `procedure`, and its names as `candidates()`.
    function requests.name_of(message, outer)
        local kind = KINDS[memory.u32(message + TYPE_AT)]
        local name = kind == 'call' and name_of_call(message, outer)
        -- A client can ask for any text, which may be data.
        return '[' .. kind .. ']' .. (name and name:find('^[%a_][%w_.:]*$') and ' ' .. name or '')
    end

    return requests
end
