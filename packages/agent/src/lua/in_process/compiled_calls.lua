-- Finds the functions that compiled code calls. That code has no place to report a tick, so such a function may have
-- begun only after the tick. Any other that is on the stack was there all along.

local bit, util = require('bit'), require('jit.util')
local memory = require('ljprof.in_process.vm_memory')

local band, rshift = bit.band, bit.rshift

local IR_EQ, IR_POINTERS, REF_BIAS = 8, { [5] = true, [9] = true }, 0x8000
-- For each tick, so many numbers of traces are looked at, and about so many instructions are read. Of
-- the ticks that are reported together, only so many count.
local MOST_LOOKS, MOST_INSTRUCTIONS, MOST_TICKS = 400, 4000, 20
-- The traces are taken to end after this many free numbers.
local LONGEST_GAP = 200

-- A function with many closures is told by the address of its bytecode. Gives the constants that the function in
-- the first slot is compared with: that one was running before the trace began.
local function read_guards(trace, size, called)
    local own = {}
    for index = 1, size do
        local _, kind, left, right = util.traceir(trace, index)
        if kind and rshift(kind, 8) == IR_EQ and left > 0 and right < 0 then
            own[right] = own[right] or select(3, util.traceir(trace, left)) == 0
            if IR_POINTERS[band(kind, 31)] then
                local pointer = util.tracek(trace, right)
                called[tonumber(pointer) or memory.address_of(pointer) or 0] = true
            end
        end
    end
    return own
end

-- Any other function is a constant in the snapshots of the stack. A tail call puts it into the first slot.
local function read_snapshots(trace, count, own, called)
    for number = 0, count - 1 do
        local entries = util.tracesnap(trace, number)
        for index = 2, #entries - 1 do
            local slot, constant = rshift(entries[index], 24), band(entries[index], 0xffff) - REF_BIAS
            own[constant] = own[constant] or slot == 0 and number == 0
            local value = constant < 0 and not (slot == 0 and own[constant]) and util.tracek(trace, constant)
            if type(value) == 'function' then
                called[memory.bytecode_of(value)] = true
            end
        end
    end
end

return function()
    local calls, trace, last_found, is_read, called, is_whole = {}, 0, 0, {}, {}, false

    -- Until all traces have been read, any function may be.
    function calls.may_be_called(func)
        return not is_whole or called[memory.bytecode_of(func)]
    end

    function calls.read_more(ticks)
        local looks, instructions, times = 0, 0, math.min(ticks, MOST_TICKS)
        while looks < MOST_LOOKS * times and instructions < MOST_INSTRUCTIONS * times do
            trace, looks = trace + 1, looks + 1
            if util.traceir(trace, 0) then
                local info = not is_read[trace] and util.traceinfo(trace)
                -- A trace that is still being recorded has no link.
                if info and info.linktype ~= 'none' then
                    read_snapshots(trace, info.nexit, read_guards(trace, info.nins, called), called)
                    is_read[trace], instructions = true, instructions + info.nins
                end
                last_found = trace
            elseif is_read[trace] then
                -- Its number, and those of others that were flushed with it, will be used again.
                trace, last_found, is_read, called, is_whole = 0, 0, {}, {}, false
            elseif trace > last_found + LONGEST_GAP then
                trace, last_found, is_whole = 0, 0, true
                break
            end
        end
    end

    return calls
end
