-- The bytes of a snapshot that have not been delivered yet. docs/recording-format.md describes the records.

local bit, ffi = require('bit'), require('ffi')
local layout = require('ljprof.heap.layout')

local band, bor, floor = bit.band, bit.bor, math.floor

local stream = {
    MAGIC = 'ljprof heap 2\n',
    OPERATIONS = 16,
    operations = {
        STRING = 0,
        OBJECT = 1,
        MORE = 2,
        KEY = 3,
        ELEMENT = 4,
        VALUE = 5,
        METATABLE = 6,
        ENVIRONMENT = 7,
        CODE = 8,
        UPVALUE = 9,
        CONTENT = 10,
        LOCAL = 11,
        ROOT = 12,
        TUPLE = 13,
        DEFINITION = 14,
        END = 15,
    },
    definitions = { FACT = 0, NAME = 1, CHUNK = 2, FUNCTION = 3, VARIABLE = 4, CTYPE = 5 },
}

local LEAST_PIECE_BYTES, MOST_PIECE_BYTES = 16 * 1024, 512 * 1024
local SPARE_BYTES, MOST_TEXT_BYTES, MOST_NUMBER_BYTES = 20 * 1024, 4096, 8

-- ULEB128. Most numbers take one byte. The loop has no inner loop, which would cost the server many traces.
local function encode(bytes, length, numbers, count)
    local index, number = 1, numbers[1]
    while index <= count do
        if number < 128 then
            bytes[length], index = number, index + 1
            number = numbers[index]
        else
            bytes[length] = bor(band(number, 127), 128)
            number = floor(number * 2 ^ -7)
        end
        length = length + 1
    end
    return length
end

stream.compiled, stream.MOST_TEXT_BYTES = { encode }, MOST_TEXT_BYTES

-- The walk pauses once a `piece` waits. Large pieces take memory, and small ones take more slices. Where each piece
-- also `takes_request`, it makes garbage. The sum is least where a piece grows with the root of the heap's size.
function stream.new(heap_bytes, takes_request)
    local piece = floor((takes_request and 16 or 4) * math.sqrt(heap_bytes))
    piece = math.min(math.max(LEAST_PIECE_BYTES, piece), MOST_PIECE_BYTES)
    local self, definition, capacity, address = { piece = piece, length = 0, delivered = 0 }, {}, 0, 0

    local function make_room(length)
        local bytes = ffi.new('uint8_t[?]', length)
        ffi.copy(bytes, self.bytes or '', self.length)
        self.bytes, capacity, address = bytes, length, tonumber(ffi.cast('uintptr_t', bytes)) / 4
    end

    -- There is room for a text after them.
    function self.numbers(numbers, count)
        local needed = self.length + MOST_NUMBER_BYTES * count + MOST_TEXT_BYTES
        if needed > capacity then
            make_room(needed + math.max(SPARE_BYTES, capacity - piece))
        end
        self.length = encode(self.bytes, self.length, numbers, count)
    end

    function self.size()
        return self.delivered + self.length
    end

    local function append(from, length)
        layout.copy(address + self.length / 4, from, length / 4)
        self.length = self.length + length
    end

    -- The text is the `length` bytes at the address `from`.
    function self.define_bytes(kind, from, length, first, second, third)
        definition[1] = stream.operations.DEFINITION + stream.OPERATIONS * kind
        definition[2], definition[3], definition[4] = first or 0, second or 0, third or 0
        definition[5] = math.min(length, MOST_TEXT_BYTES)
        self.numbers(definition, 5)
        append(from, definition[5])
    end

    function self.define(kind, text, ...)
        self.define_bytes(kind, layout.bytes_of(text), #text, ...)
    end

    -- A fact is a number or a text. One that is not known is left out.
    function self.fact(name, value)
        if type(value) == 'number' then
            self.define(stream.definitions.FACT, name, floor(math.max(value, 0)))
        elseif value then
            self.define(stream.definitions.FACT, name .. ' ' .. value)
        end
    end

    function self.finish()
        self.numbers({ stream.operations.END }, 1)
    end

    -- Forgets the first `count` bytes, which have been delivered.
    function self.drop(count)
        layout.copy(address, address + count / 4, (self.length - count) / 4)
        self.length, self.delivered = self.length - count, self.delivered + count
    end

    make_room(piece + SPARE_BYTES)
    append(layout.bytes_of(stream.MAGIC), #stream.MAGIC)
    return self
end

return stream
