-- Finds the jumps to a trace's exits in its machine code. An exit has the number of its snapshot.

local bit = require('bit')

local STUB_SIZE, STUBS_IN_GROUP = 4, 32

return function(memory, layout)
    local u8, u32, u64, R = memory.u8, memory.u32, memory.u64, layout.trace

    -- The exit that the instruction at `at` may jump to. An exit's stub pushes its number, and jumps on.
    local function exit_at(at, code, size)
        local length = u8(at) == 0xe9 and 5 or u8(at) == 0x0f and bit.band(u8(at + 1), 0xf0) == 0x80 and 6
        local stub = length and at + length + memory.unaligned_i32(at + length - 4)
        if stub and (stub < code or stub >= code + size) and math.abs(stub - code) < 2 ^ 30 and u8(stub) == 0x6a then
            local number = u8(stub + 1)
            local common = stub + STUB_SIZE * (STUBS_IN_GROUP - number % STUBS_IN_GROUP) - 2
            return u8(common) == 0x6a and number + 256 * u8(common + 1) or nil
        end
    end

    -- The nearest exit but `except` from `ip` in a `direction`, if any. Then the address where the search ended.
    return function(trace, ip, direction, except)
        local code, size = u64(trace + R.code), u32(trace + R.code_size)
        local limit = direction > 0 and code + size - 5 or code
        for at = ip, limit, direction do
            local exit = exit_at(at, code, size)
            if exit and exit ~= except then
                return exit, at
            end
        end
        return nil, limit
    end
end
