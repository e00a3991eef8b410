-- A tick is reported at the next Lua instruction. This tells, from a function's bytecode, how control can arrive there.

local bit, util, vmdef = require('bit'), require('jit.util'), require('jit.vmdef')

local MOST_INSTRUCTIONS, JUMP_MODE, JUMP_BIAS = 5000, 13, 0x8000

local bytecode = { CALLS = { CALL = true, CALLM = true, ITERC = true } }

local known = setmetatable({}, { __mode = 'k' })

-- An instruction's name, its slot, and for a call the number of results, which is -1 for all that there are.
function bytecode.decode(word)
    local at = 6 * bit.band(word, 0xff)
    return vmdef.bcnames:match('%w+', at + 1):sub(1, 6), bit.band(bit.rshift(word, 8), 0xff), bit.rshift(word, 24) - 1
end

local function read(func)
    local size = util.funcinfo(func).bytecodes
    local code = { start = util.funcinfo(func, 1).currentline, calls = {} }
    code.targets = size <= MOST_INSTRUCTIONS and {}
    for pc = 1, code.targets and size - 2 or 0 do
        local word, modes = util.funcbc(func, pc)
        if bit.band(bit.rshift(modes, 7), 15) == JUMP_MODE then
            code.targets[pc + 1 + bit.rshift(word, 16) - JUMP_BIAS] = true
        elseif bytecode.CALLS[bytecode.decode(word)] then
            local call_line, line = util.funcinfo(func, pc).currentline, util.funcinfo(func, pc + 1).currentline
            code.calls[line] = (code.calls[line] or call_line) == call_line and call_line or 0
        end
    end
    known[func] = code
    return code
end

-- The line of the call that returns to `line`: 0 if several do, and nil if none. Then whether `func` starts there.
function bytecode.arrival_at(func, line)
    local code = known[func] or read(func)
    return code.calls[line], code.start == line
end

-- In a function that is too long to read, any instruction may be.
function bytecode.is_jumped_to(func, pc)
    local targets = (known[func] or read(func)).targets
    return not targets or targets[pc]
end

-- The name of the global or upvalue that a call calls, if any.
function bytecode.callee_name(func, call)
    local _, callee_slot = bytecode.decode(util.funcbc(func, call))
    for pc = call - 1, 1, -1 do
        local word = util.funcbc(func, pc)
        local operand, op, slot = bit.rshift(word, 16), bytecode.decode(word)
        if slot <= callee_slot then
            return op == 'GGET' and util.funck(func, -operand - 1) or op == 'UGET' and util.funcuvname(func, operand)
        end
    end
end

return bytecode
