-- A tick that falls in C is reported at the next Lua instruction. This tells, from a function's bytecode,
-- how control can arrive at a line from C.

local bit, util, vmdef = require('bit'), require('jit.util'), require('jit.vmdef')

local CALLS = { ['CALL  '] = true, ['CALLM '] = true, ['ITERC '] = true }
local MOST_INSTRUCTIONS = 5000

local known = setmetatable({}, { __mode = 'k' })

local function opcode_at(func, pc)
    local at = 6 * bit.band(util.funcbc(func, pc), 0xff)
    return vmdef.bcnames:sub(at + 1, at + 6)
end

local function arrivals_of(func)
    local size = util.funcinfo(func).bytecodes
    local arrivals = { start = util.funcinfo(func, 1).currentline }
    for pc = 1, size <= MOST_INSTRUCTIONS and size - 2 or 0 do
        if CALLS[opcode_at(func, pc)] then
            local call_line, line = util.funcinfo(func, pc).currentline, util.funcinfo(func, pc + 1).currentline
            arrivals[line] = (arrivals[line] or call_line) == call_line and call_line or 0
        end
    end
    return arrivals
end

-- The line of the call that returns to `line`: 0 if several do, and nil if none. Then whether `func` starts there.
return function(func, line)
    known[func] = known[func] or arrivals_of(func)
    return known[func][line], known[func].start == line
end
