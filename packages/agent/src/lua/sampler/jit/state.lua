-- Reads the state of LuaJIT's compiler. Its layout differs between releases, so each part is found by what it
-- holds and then checked. What cannot be found is nil.

local OP = require('ljprof.sampler.jit.bytecode').OP

-- LuaJIT's defaults, in their order. A program changes few of them.
local PARAMETERS = { 1000, 4000, 500, 100, 500, 0, 56, 10, 4, 4, 15, 3, 2, 64, 512 }
local PARAMETER_AT = { maxtrace = 0, maxside = 12, sizemcode = 52, maxmcode = 56 }
local LEAST_DEFAULTS, SEARCHED_BYTES, STUB_GROUPS, PAGE = 6, 2048, 16, 4096
local PENALTIES, LEAST_PENALTY, MOST_PENALTY, MOST_REASONS = 64, 72, 60000, 64
-- The handler of an instruction that can start a trace first finds its counter.
local COUNTS_HEAT = '\137\221\209\237\131\229\126'

return function(memory, layout, objects, global)
    local u16, u32, u64, reference = memory.u16, memory.u32, memory.u64, objects.reference
    local traces, R = global + layout.global.traces, layout.trace
    local state = {}
    local parameters, stubs, penalties, code_area, compiles_pairs

    local function handler(op)
        return u64(global + layout.global.dispatch + 8 * op)
    end

    local function find_parameters()
        local best = LEAST_DEFAULTS - 1
        for at = traces, traces + SEARCHED_BYTES, 4 do
            local score = 0
            for index, default in ipairs(PARAMETERS) do
                score = score + (u32(at + 4 * index - 4) == default and 1 or 0)
            end
            if score > best then
                best, parameters = score, at
            end
        end
        stubs = parameters and parameters + 4 * #PARAMETERS + -(parameters + 4 * #PARAMETERS) % 8
        penalties = stubs and stubs + 8 * STUB_GROUPS
    end

    -- The area that machine code is written to: its start, the top and bottom of its free part, and its size. The size
    -- of all areas follows.
    local function is_code_area(at)
        local start, top, bottom, size = u64(at), u64(at + 8), u64(at + 16), u64(at + 24)
        return start > 0
            and start % PAGE == 0
            and size % PAGE == 0
            and start < bottom
            and bottom <= top
            and top <= start + size
            and u64(at + 32) >= size
            and u64(at + 32) % PAGE == 0
    end

    -- Whether the compiler has been set up, and the instructions have the numbers that the sampler knows. That cannot
    -- be told while a trace is recorded. Nothing else here may be called before this has said so.
    function state.is_known()
        if math.abs(handler(OP.JLOOP) - layout.address) > 16 then
            return false
        end
        find_parameters()
        return parameters ~= nil
    end

    -- With the JIT off, a loop does not count its heat. Under a hook or the recorder, all handlers are one.
    function state.is_on()
        if handler(OP.FORL) ~= handler(OP.JMP) then
            return handler(OP.FORL) ~= handler(OP.IFORL)
        end
    end

    -- Later releases start traces in loops over pairs(), and so count their heat.
    function state.compiles_pairs()
        if compiles_pairs == nil and memory.text(handler(OP.ITERL), #COUNTS_HEAT) == COUNTS_HEAT then
            compiles_pairs = memory.text(handler(OP.ITERN), #COUNTS_HEAT) == COUNTS_HEAT
        end
        return compiles_pairs
    end

    function state.parameter(name)
        return u32(parameters + PARAMETER_AT[name])
    end

    -- The number of the reason for which traces from an instruction last failed, and the penalty, which each failure
    -- doubles.
    function state.penalty(instruction)
        local size, found_reason, found_penalty = 2 * layout.reference, nil, nil
        if u32(penalties + PENALTIES * size) >= PENALTIES then
            return nil
        end
        for at = penalties, penalties + (PENALTIES - 1) * size, size do
            local pc, penalty, reason = reference(at), u16(at + layout.reference), u16(at + layout.reference + 2)
            if
                pc % 4 ~= 0
                or pc > 0 and (penalty < LEAST_PENALTY or penalty > MOST_PENALTY or reason >= MOST_REASONS)
            then
                return nil
            elseif pc == instruction then
                found_reason, found_penalty = reason, penalty
            end
        end
        return found_reason, found_penalty
    end

    -- The bytes of machine code that were made since the last flush, those of its areas, and an address in the first.
    function state.machine_code()
        local from = penalties + PENALTIES * 2 * layout.reference
        for at = from, not code_area and u64(stubs) > 0 and from + SEARCHED_BYTES / 2 or 0, 8 do
            code_area = code_area or is_code_area(at) and at or nil
        end
        if code_area and is_code_area(code_area) then
            return u64(code_area + 32) - (u64(code_area + 8) - u64(code_area + 16)), u64(code_area + 32), u64(stubs)
        end
        -- The memory of a process that has ended reads as zeros.
        return u64(stubs) == 0 and state.parameter('sizemcode') > 0 and 0 or nil, 0, 0
    end

    -- The address of the array of traces, and its length.
    function state.trace_array()
        return u64(traces), u32(traces + 12)
    end

    function state.trace(number)
        local array, length = state.trace_array()
        local at = number > 0 and number < length and reference(array + number * layout.reference)
        return at
                and objects.is(at, objects.TRACE)
                and u16(at + R.number) == number
                and {
                    number = number,
                    prototype = reference(at + R.map + 8),
                    start = reference(at + R.map + 8 + layout.reference),
                    last_byte = u64(at + R.code) + u32(at + R.code_size) - 1,
                    side_traces = u16(at + R.number - 4),
                    link = u16(at + R.number + 2),
                    link_type = memory.u8(at + R.number + 12),
                }
            or nil
    end

    return state
end
