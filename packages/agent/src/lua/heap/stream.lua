-- The bytes of a snapshot that have not been delivered yet. docs/recording-format.md describes the records.

local bit, ffi = require('bit'), require('ffi')

local band, bor, floor = bit.band, bit.bor, math.floor

local stream = {
    MAGIC = 'ljprof heap 1\n',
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
    -- The walk pauses once this much waits.
    FULL = 512 * 1024,
}

-- Between two chances to pause, the walk writes far less than is left over.
local CAPACITY, MOST_TEXT_BYTES, MOST_NUMBER_BYTES = 1.5 * stream.FULL, 4096, 8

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

stream.compiled = { encode }

function stream.new()
    local bytes = ffi.new('uint8_t[?]', CAPACITY)
    local self, definition = { bytes = bytes, length = 0, delivered = 0 }, {}

    function self.numbers(numbers, count)
        assert(self.length + MOST_NUMBER_BYTES * count + MOST_TEXT_BYTES <= CAPACITY, 'the buffer is full')
        self.length = encode(bytes, self.length, numbers, count)
    end

    local function append(text, length)
        ffi.copy(bytes + self.length, text, length)
        self.length = self.length + length
    end

    function self.define(kind, text, first, second, third)
        definition[1] = stream.operations.DEFINITION + stream.OPERATIONS * kind
        definition[2], definition[3], definition[4] = first or 0, second or 0, third or 0
        definition[5] = math.min(#text, MOST_TEXT_BYTES)
        self.numbers(definition, 5)
        append(text, math.min(#text, MOST_TEXT_BYTES))
    end

    -- A fact is a number or a text. One that is not known is left out.
    function self.fact(name, value)
        if type(value) == 'number' then
            self.define(stream.definitions.FACT, name, floor(math.max(value, 0)))
        elseif value then
            self.define(stream.definitions.FACT, name .. ' ' .. value)
        end
    end

    -- Forgets the first `count` bytes, which have been delivered.
    function self.drop(count)
        for from = count, self.length - 1, count do
            ffi.copy(bytes + from - count, bytes + from, math.min(count, self.length - from))
        end
        self.length, self.delivered = self.length - count, self.delivered + count
    end

    append(stream.MAGIC, #stream.MAGIC)
    return self
end

return stream
