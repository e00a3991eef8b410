-- Finds where a trace allocates. It takes the collector's steps for all those places at once, at its start or at that
-- of its loop, which may be a line that allocates nothing.

local INSTRUCTION_SIZE, TYPE_AT, OPCODE_AT, REGISTER_AT, SPILL_AT, NO_REGISTER = 8, 4, 5, 6, 7, 128
local RETURN, LOOP = 11, 17
local STRING, CDATA, TABLE, TYPES = 4, 10, 11, 32
-- The opcodes that make objects follow those of the stores. Some releases have moved them on by up to two, which brings
-- no store of these types past these numbers.
local FIRST_OPCODES = { [STRING] = 77, [CDATA] = 79, [TABLE] = 79 }

return function(memory)
    local u8 = memory.u8

    -- An object that the compiler has done without has neither a register nor a place on the stack.
    local function allocates(at)
        return u8(at + OPCODE_AT) >= (FIRST_OPCODES[u8(at + TYPE_AT) % TYPES] or math.huge)
            and (u8(at + REGISTER_AT) < NO_REGISTER or u8(at + SPILL_AT) > 0)
    end

    -- A random one of the instructions that allocate, from the number `first` up to `limit` or the loop. Then how often
    -- the trace has returned to a caller before it.
    return function(instructions, first, limit)
        local count, returns, chosen, returns_before = 0, 0, nil, 0
        for number = first, limit - 1 do
            local at = instructions + INSTRUCTION_SIZE * number
            if u8(at + OPCODE_AT) == LOOP and number > first then
                break
            elseif u8(at + OPCODE_AT) == RETURN then
                returns = returns + 1
            elseif allocates(at) then
                count = count + 1
                if math.random(count) == 1 then
                    chosen, returns_before = number, returns
                end
            end
        end
        return chosen, returns_before
    end
end
