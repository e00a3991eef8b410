-- Reads from a trace's IR what it allocates, and which constants it has.

local INSTRUCTION_SIZE, TYPE_AT, OPCODE_AT, REGISTER_AT, SPILL_AT, NO_REGISTER = 8, 4, 5, 6, 7, 128
-- Constants are numbered downwards from the first instruction. An operand below them all is a plain number.
local FIRST, LEAST_CONSTANT = 0x8000, 0x1000
local EQUAL, LAST_TEST, RETURN, LOOP, OBJECT, POINTER, NUMBER, INTEGER_64 = 8, 9, 11, 17, 24, 26, 28, 29
local STRING, CDATA, TABLE, TYPES, GUARD, NODE_SIZE = 4, 10, 11, 32, 128, 24
-- The opcode that adds a key to a table. In older releases it is the next one, and this one looks a key up.
local NEW_KEY = 59
-- The opcodes that make objects follow those of the stores. Some releases have moved them on by up to two, which brings
-- no store of these types past these numbers.
local FIRST_OPCODES = { [STRING] = 77, [CDATA] = 79, [TABLE] = 79 }

return function(memory, layout, objects)
    local u8, u16, u32, R = memory.u8, memory.u16, memory.u32, layout.trace
    local allocations = {}

    -- The opcode and the two operands.
    local function decode(ir, number)
        local at = ir + INSTRUCTION_SIZE * number
        return u8(at + OPCODE_AT), u16(at), u16(at + 2)
    end

    local function type_of(ir, number)
        return u8(ir + INSTRUCTION_SIZE * number + TYPE_AT) % TYPES
    end

    local function object_of(ir, number)
        local at = ir + INSTRUCTION_SIZE * number
        return number < FIRST and u8(at + OPCODE_AT) == OBJECT and objects.reference(layout.is_gc64 and at + 8 or at)
    end

    local function table_bytes(slots, nodes)
        return 8 * (layout.reference + slots) + (nodes > 1 and NODE_SIZE * nodes or 0)
    end

    -- Where the opcode is that of a look-up, the next instruction compares its result or loads from it.
    local function adds_key(ir, number)
        local opcode, owner = decode(ir, number)
        local next_opcode, first, second = decode(ir, number + 1)
        return (opcode == NEW_KEY or opcode == NEW_KEY + 1)
            and type_of(ir, owner) == TABLE
            and not (first == number and (next_opcode <= LAST_TEST or second == 0))
    end

    -- An object that the compiler has done without has neither a register nor a place on the stack.
    local function allocation_at(ir, number)
        local at, opcode, first, second = ir + INSTRUCTION_SIZE * number, decode(ir, number)
        local kind = type_of(ir, number)
        if u8(at + REGISTER_AT) >= NO_REGISTER and u8(at + SPILL_AT) == 0 then
            return nil
        elseif adds_key(ir, number) then
            return { kind = 'key', operand = object_of(ir, second) }
        elseif opcode < (FIRST_OPCODES[kind] or math.huge) then
            return nil
        elseif kind == TABLE and first < LEAST_CONSTANT then
            return {
                kind = 'table',
                operand = math.min(first, 0x7ff) + 0x800 * second,
                bytes = table_bytes(first, 2 ^ second),
            }
        end
        local template = kind == TABLE and object_of(ir, first)
        local mask = template and template + layout.table.mask
        return template and { kind = 'copy', operand = template, bytes = table_bytes(u32(mask - 4), u32(mask) + 1) }
            or { kind = kind == STRING and 'string' or 'other' }
    end

    -- The allocations from the instruction `first` up to `limit`, in the loop or before it. Each has its `number`, its
    -- `kind`, the `operand` that its bytecode has too, its `bytes` if they are fixed, and the `returns` to a caller
    -- before it.
    function allocations.between(trace, first, limit, is_in_loop)
        local ir, found, returns = memory.u64(trace + R.ir), {}, 0
        for number = first, limit - 1 do
            local opcode, allocation = decode(ir, number), allocation_at(ir, number)
            if opcode == LOOP and not is_in_loop then
                break
            elseif opcode == LOOP then
                found = {}
            elseif allocation then
                allocation.number, allocation.returns, found[#found + 1] = number, returns, allocation
            end
            returns = returns + (opcode == RETURN and 1 or 0)
        end
        return found
    end

    -- Whether a test at `first` is the only guard up to `last`. Then their snapshot is that of the test's exit.
    function allocations.follows_test(trace, first, last)
        local ir = memory.u64(trace + R.ir)
        for number = first + 1, last do
            if u8(ir + INSTRUCTION_SIZE * number + TYPE_AT) >= GUARD then
                return false
            end
        end
        return decode(ir, first) <= LAST_TEST
    end

    -- The objects that a trace `has` as constants, its Lua `closures` by their prototypes, and the functions that it
    -- has `loaded`, by their key or their slot. Of several, that is the last one before the instruction `limit`.
    function allocations.constants(trace, limit)
        local ir, number = memory.u64(trace + R.ir), u16(trace + R.ir + 8)
        local constants = { has = {}, closures = {}, loaded = {} }
        while number < FIRST do
            local opcode, object = decode(ir, number), object_of(ir, number)
            local prototype = object and objects.is(object, objects.FUNCTION) and objects.prototype_of(object)
            constants.has[object] = true
            if prototype then
                constants.closures[prototype] = object
            end
            local is_wide = opcode == NUMBER
                or opcode == INTEGER_64
                or layout.is_gc64 and opcode >= OBJECT and opcode <= POINTER
            number = number + (is_wide and 2 or 1)
        end
        for index = FIRST, limit - 1 do
            local opcode, first, second = decode(ir, index)
            local func = opcode == EQUAL and object_of(ir, second)
            if func and objects.is(func, objects.FUNCTION) then
                local _, source = decode(ir, first)
                local key = source >= FIRST and select(2, decode(ir, select(3, decode(ir, source))))
                constants.loaded[key and object_of(ir, key) or source - layout.frame / 8] = func
            end
        end
        return constants
    end

    return allocations
end
