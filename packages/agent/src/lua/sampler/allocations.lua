-- Reads from a trace's IR what it allocates.

-- An operand below all constants is a plain number.
local LEAST_CONSTANT = 0x1000
local STRING, CDATA, TABLE, NODE_SIZE = 4, 10, 11, 24
-- The opcode that adds a key to a table. In older releases it is the next one, and this one looks a key up.
local NEW_KEY = 59
-- The opcodes that make objects follow those of the stores. Some releases have moved them on by up to two, which brings
-- no store of these types past these numbers.
local FIRST_OPCODES = { [STRING] = 77, [CDATA] = 79, [TABLE] = 79 }

return function(target)
    local IR, layout, u32 = target.ir, target.layout, target.memory.u32
    local decode, type_of, object_of = IR.decode, IR.type_of, IR.object_of

    local function table_bytes(slots, nodes)
        return 8 * (layout.reference + slots) + (nodes > 1 and NODE_SIZE * nodes or 0)
    end

    -- Where the opcode is that of a look-up, the next instruction compares its result or loads from it.
    local function adds_key(ir, number)
        local opcode, owner = decode(ir, number)
        local next_opcode, first, second = decode(ir, number + 1)
        return (opcode == NEW_KEY or opcode == NEW_KEY + 1)
            and type_of(ir, owner) == TABLE
            and not (first == number and (next_opcode <= IR.OP.LAST_TEST or second == 0))
    end

    local function allocation_at(ir, number)
        local opcode, first, second = decode(ir, number)
        local kind = type_of(ir, number)
        if not IR.has_result(ir, number) then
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
    return function(trace, first, limit, is_in_loop)
        local ir, found, returns = IR.of(trace), {}, 0
        for number = first, limit - 1 do
            local opcode, allocation = decode(ir, number), allocation_at(ir, number)
            if opcode == IR.OP.LOOP and not is_in_loop then
                break
            elseif opcode == IR.OP.LOOP then
                found = {}
            elseif allocation then
                allocation.number, allocation.returns, found[#found + 1] = number, returns, allocation
            end
            returns = returns + (opcode == IR.OP.RETURN and 1 or 0)
        end
        return found
    end
end
