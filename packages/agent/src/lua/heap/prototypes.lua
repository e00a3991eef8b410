-- Reads the code of Lua functions: its constants, where it was defined, and the names that it uses.

local bit, ffi = require('bit'), require('ffi')
local jit_util = require('jit.util')
local blank = require('ljprof.blank')
local layout = require('ljprof.heap.layout')
local stream = require('ljprof.heap.stream')

local words, pointer, P, K = layout.words, layout.pointer, layout.prototype, layout.types
local O, D = stream.operations, stream.definitions
local bytes = ffi.cast('const uint8_t *', 0)

local PIECE_CONSTANTS, MOST_CHUNK_NAME_BYTES, MOST_CHUNKS = 256, 1024, 10000
-- A `for` loop's hidden variables have a number below this in place of a name.
local FIRST_LETTER = 7
local SPACE = 32

-- For the opcodes that index by a constant string, the mask of the operand that has its number.
local NAME_OPERANDS = {}
for position, mask in ipairs({ 0xffff, 0xff, 0xffff, 0xffff, 0xff }) do
    local instruction = jit_util.funcbc(loadstring('a = b.c local d = e d.f = d'), position)
    NAME_OPERANDS[bit.band(instruction, 0xff)] = mask
end

local function constant_of(prototype, index)
    return pointer(pointer(prototype + P.constants) - layout.reference * (index + 1))
end

local function read_uleb128(at)
    local value, scale = 0, 1
    repeat
        local byte = bytes[at]
        value, scale, at = value + bit.band(byte, 0x7f) * scale, 128 * scale, at + 1
    until byte < 0x80
    return value, at
end

return function(batch, output, names, pause)
    local prototypes, chunks, chunk_count = {}, {}, 0
    -- For each chunk whose source has been read, the names of its functions by line.
    local functions_of = {}
    local heading = ffi.new('uint8_t[?]', stream.MOST_TEXT_BYTES + 1)
    local heading_address = tonumber(ffi.cast('uintptr_t', heading)) / 4

    local function chunk_name_of(prototype)
        return layout.value_at(pointer(prototype + P.chunk))
    end

    function prototypes.is_agents(prototype)
        return chunk_name_of(prototype):sub(1, 8) == '=ljprof/'
    end

    function prototypes.is_builtin(prototype)
        return chunk_name_of(prototype):sub(1, 9) == '@builtin/' or words[prototype + P.first_line] >= 2 ^ 31
    end

    -- Code that was loaded from a string has its text for a name, and that is never sent.
    local function chunk_of(prototype)
        local name = chunk_name_of(prototype)
        local label = name:sub(1, MOST_CHUNK_NAME_BYTES)
        if chunk_count < MOST_CHUNKS then
            label = blank.chunk_name(label, true)
        elseif not chunks[label] then
            label = '=[other chunks]'
        end
        if not chunks[label] then
            chunk_count = chunk_count + 1
            chunks[label] = chunk_count
            output.define(D.CHUNK, label, chunk_count)
            functions_of[chunk_count] = label:find('^@') and names.add_file(label:sub(2))
        end
        return chunks[label]
    end

    -- Puts the function's name and those of its upvalues in `heading`, and gives their length. It makes no string.
    local function write_heading(prototype, name, adds_names)
        local at, length = 4 * pointer(prototype + P.upvalue_names), math.min(#name, stream.MOST_TEXT_BYTES)
        ffi.copy(heading, name, length)
        for _ = 1, at ~= 0 and bit.band(words[prototype + P.bytes + 1], 0xff) or 0 do
            names.add(adds_names and layout.text(at / 4))
            local byte = SPACE
            repeat
                heading[length], length = byte, math.min(length + 1, stream.MOST_TEXT_BYTES)
                byte, at = bytes[at], at + 1
            until byte == 0
        end
        return length
    end

    -- Bytecode cannot tell t.name from t['name'], so it is asked only where there is no source.
    local function add_names_in_bytecode(prototype, add)
        for position = 0, words[prototype + P.instructions] - 1 do
            local instruction = words[prototype + P.code + position]
            local mask = NAME_OPERANDS[bit.band(instruction, 0xff)]
            if mask then
                add(layout.value_at(constant_of(prototype, bit.band(bit.rshift(instruction, 16), mask))))
            end
            pause()
        end
        for index = 0, words[prototype + P.constant_count] - 1 do
            local constant = constant_of(prototype, index)
            if layout.type_of(constant) == K.TABLE then
                for key in next, layout.value_at(constant) do
                    add(key)
                    pause()
                end
            end
        end
    end

    function prototypes.read(prototype)
        if prototypes.is_agents(prototype) then
            return
        end
        local chunk, first_line = chunk_of(prototype), words[prototype + P.first_line] % (2 ^ 32 - 1)
        local functions, is_builtin = functions_of[chunk], prototypes.is_builtin(prototype)
        local length =
            write_heading(prototype, functions and functions[first_line] or '', not (functions or is_builtin))
        output.define_bytes(D.FUNCTION, heading_address, length, batch.id_of(prototype), chunk, first_line)
        if not functions then
            add_names_in_bytecode(prototype, is_builtin and names.add_builtin or names.add)
        end

        batch.begin(O.OBJECT, prototype, words[prototype + P.bytes], 0)
        batch.add(O.CODE, K.STRING, pointer(prototype + P.chunk))
        for index = 0, words[prototype + P.constant_count] - 1 do
            local constant = constant_of(prototype, index)
            batch.add(O.CODE, layout.type_of(constant), constant)
            if batch.count >= PIECE_CONSTANTS then
                batch.flush()
                pause()
                batch.begin(O.MORE, prototype, 0, 0)
            end
        end
        batch.flush()
    end

    -- The line of the instruction at `position`, or else the function's first.
    function prototypes.line_at(prototype, position)
        local first, lines = words[prototype + P.first_line] % (2 ^ 32 - 1), words[prototype + P.lines]
        local info, width = 4 * pointer(prototype + P.line_info), lines < 2 ^ 8 and 1 or lines < 2 ^ 16 and 2 or 4
        for index = 0, info ~= 0 and position > 0 and width - 1 or -1 do
            first = first + bytes[info + width * (position - 1) + index] * 256 ^ index
        end
        return first
    end

    -- The names of the local variables at `position`, in the order of their slots. Those without one are ''.
    function prototypes.locals_at(prototype, position)
        local list, at, start = {}, 4 * pointer(prototype + P.variables), 0
        while at ~= 0 and bytes[at] ~= 0 and start <= position do
            local name = bytes[at] >= FIRST_LETTER and layout.text(at / 4) or ''
            local step, length
            step, at = read_uleb128(at + #name + 1)
            length, at = read_uleb128(at)
            start = start + step
            if start <= position and position < start + length then
                table.insert(list, name)
            end
        end
        return list
    end

    return prototypes
end
