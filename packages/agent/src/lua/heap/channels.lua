-- Reads a fiber.channel. Its ring points to messages outside the Lua heap, each with the index of its value in the
-- registry. The program may take any of them between two pieces.

local layout = require('ljprof.heap.layout')
local stream = require('ljprof.heap.stream')
local STRONG = require('ljprof.heap.strengths').STRONG

local words, U, C, O = layout.words, layout.userdata, layout.channel, stream.operations

local PIECE_MESSAGES, POINTER_WORDS, INDEX_IN_MESSAGE = 128, 2, 2

local function wide_pointer(at)
    return words[at] * 0.25 + words[at + 1] * 2 ^ 30
end

-- How many messages fit; or 0 if the userdata is not laid out as a channel.
local function capacity_of(channel)
    local ring_words = (U.size + words[channel + U.length]) / 4 - C.slots
    local is_ring = ring_words > 0
        and ring_words == POINTER_WORDS * words[channel + C.size]
        and wide_pointer(channel + C.ring) == channel + C.slots
    return is_ring and words[channel + C.size] or 0
end

-- Notes in `known` how to tell a channel, and gives the function that reads one.
return function(batch, known, pause)
    local registry = debug.getregistry()
    local metatable = rawget(_G, '_TARANTOOL') and rawget(registry, 'fiber.channel')
    known.channel_metatable = metatable and layout.address_of(metatable) or -1

    local function add_message(channel, capacity, position)
        if (position - words[channel + C.first]) % capacity < words[channel + C.count] then
            local message = wide_pointer(channel + C.slots + POINTER_WORDS * position)
            local address, kind = layout.address_of(rawget(registry, words[message + INDEX_IN_MESSAGE]))
            return STRONG[kind] ~= 0 and batch.add(O.ELEMENT, kind, address)
        end
    end

    return function(channel)
        local capacity = capacity_of(channel)
        local count = capacity > 0 and words[channel + C.count] or 0
        local first = count > 0 and words[channel + C.first]
        batch.begin(O.OBJECT, channel, U.size + words[channel + U.length], count)
        batch.add(O.METATABLE, layout.types.TABLE, known.channel_metatable)
        for index = 1, count do
            add_message(channel, capacity, (first + index - 1) % capacity)
            if index % PIECE_MESSAGES == 0 then
                batch.flush()
                pause()
                batch.begin(O.MORE, channel, 0, 0)
            end
        end
        batch.flush()
        return capacity > 0
    end
end
