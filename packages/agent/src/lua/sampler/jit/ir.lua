-- Reads a trace's IR. `ir` is the address from which its instructions and constants are numbered.

local INSTRUCTION_SIZE, TYPE_AT, OPCODE_AT, REGISTER_AT, SPILL_AT = 8, 4, 5, 6, 7
local TYPES, GUARD, NO_REGISTER = 32, 128, 128
-- Constants are numbered downwards from the first instruction.
local FIRST = 0x8000
-- These are the same in all releases.
local OP = { EQUAL = 8, LAST_TEST = 9, RETURN = 11, LOOP = 17, OBJECT = 24, POINTER = 26, NUMBER = 28, INTEGER_64 = 29 }
-- The loads from the heap. Releases differ by one here, so this takes in a rare neighbour, or the load of a variable.
local FIRST_LOAD, LAST_LOAD = 65, 70

return function(memory, layout, objects)
    local u8, u16, R = memory.u8, memory.u16, layout.trace
    local IR = { OP = OP }

    function IR.of(trace)
        return memory.u64(trace + R.ir)
    end

    -- The number after that of the last instruction.
    function IR.limit(trace)
        return u16(trace + R.snapshot_count + 2)
    end

    -- The opcode and the two operands.
    function IR.decode(ir, number)
        local at = ir + INSTRUCTION_SIZE * number
        return u8(at + OPCODE_AT), u16(at), u16(at + 2)
    end

    -- The type, and whether the instruction is a guard, which may take an exit.
    function IR.type_of(ir, number)
        local byte = u8(ir + INSTRUCTION_SIZE * number + TYPE_AT)
        return byte % TYPES, byte >= GUARD
    end

    -- A result that the compiler has done without has neither a register nor a place on the stack.
    function IR.has_result(ir, number)
        local at = ir + INSTRUCTION_SIZE * number
        return u8(at + REGISTER_AT) < NO_REGISTER or u8(at + SPILL_AT) ~= 0
    end

    -- A constant of 64 bits has its value in the place of the next one.
    function IR.wide_value(ir, number)
        return memory.u64(ir + INSTRUCTION_SIZE * (number + 1))
    end

    function IR.object_of(ir, number)
        return number < FIRST
            and IR.decode(ir, number) == OP.OBJECT
            and (layout.is_gc64 and IR.wide_value(ir, number) or memory.u32(ir + INSTRUCTION_SIZE * number))
    end

    -- The IR's own type saves the reading of a page for each constant.
    local function is_function(ir, number)
        return IR.type_of(ir, number) == objects.FUNCTION and IR.object_of(ir, number)
    end

    -- How many values the instructions from `first` up to `limit` load from tables and through the FFI.
    function IR.count_loads(trace, first, limit)
        local ir, count = IR.of(trace), 0
        for number = first, limit - 1 do
            local opcode = IR.decode(ir, number)
            count = count + (opcode >= FIRST_LOAD and opcode <= LAST_LOAD and 1 or 0)
        end
        return count
    end

    -- The objects that a trace `has` as constants, its Lua `closures` by their prototypes, and the functions that it
    -- has `loaded`, by their key or their slot. Of several, that is the last one before the instruction `limit`.
    function IR.constants(trace, limit)
        local ir, number = IR.of(trace), u16(trace + R.ir + 8)
        local constants = { has = {}, closures = {}, loaded = {} }
        while number < FIRST do
            local opcode, object = IR.decode(ir, number), IR.object_of(ir, number)
            local prototype = is_function(ir, number) and objects.prototype_of(object)
            constants.has[object] = true
            if prototype then
                constants.closures[prototype] = object
            end
            local is_wide = opcode == OP.NUMBER
                or opcode == OP.INTEGER_64
                or layout.is_gc64 and opcode >= OP.OBJECT and opcode <= OP.POINTER
            number = number + (is_wide and 2 or 1)
        end
        for index = FIRST, limit - 1 do
            local opcode, first, second = IR.decode(ir, index)
            if opcode == OP.EQUAL and is_function(ir, second) then
                local _, source = IR.decode(ir, first)
                local key = source >= FIRST and select(2, IR.decode(ir, select(3, IR.decode(ir, source))))
                constants.loaded[key and IR.object_of(ir, key) or source - layout.frame / 8] = IR.object_of(ir, second)
            end
        end
        return constants
    end

    return IR
end
