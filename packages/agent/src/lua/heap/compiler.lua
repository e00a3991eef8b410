-- Lets the JIT compiler take the walk's inner loops, which makes them some ten times faster, but only where there is
-- ample room. A compiler that runs out of traces or of memory for them throws away all of the service's traces.

local jit = require('jit')
local jit_util = require('jit.util')
local layout = require('ljprof.heap.layout')
local roots = require('ljprof.heap.roots')

local words = layout.words

-- Twice what the walk has been seen to take.
local TRACES_NEEDED, CODE_BYTES_NEEDED = 160, 192 * 1024
-- The compiler's parameters are a list, in the order of jit.opt.start's manual. These are the ones seldom changed.
local USUAL_PARAMETERS = { [2] = 500, [3] = 100, [4] = 500, [8] = 4, [9] = 4, [10] = 15, [11] = 3, [12] = 2 }
local LEAST_USUAL, MOST_TRACES_AT, AREA_KIB_AT, MOST_CODE_KIB_AT = 5, 0, 13, 14
-- The compiler's state is in one block with the global state, and is followed by more than this.
local STATE_WORDS = 1000

local function find_parameters(global)
    for field = global, global + STATE_WORDS do
        local usual = 0
        for index, value in pairs(USUAL_PARAMETERS) do
            usual = usual + (words[field + index] == value and 1 or 0)
        end
        if usual >= LEAST_USUAL then
            return field
        end
    end
end

-- The size of the current area of machine code is followed by that of them all. Both follow three pointers into it.
local function code_bytes(parameters)
    local function wide(field)
        return words[field] + words[field + 1] * 2 ^ 32
    end
    for field = parameters - parameters % 2, parameters + STATE_WORDS, 2 do
        local area, top, bottom, size = wide(field), wide(field + 2), wide(field + 4), wide(field + 6)
        if
            size >= 1024 * words[parameters + AREA_KIB_AT]
            and area <= bottom
            and bottom <= top
            and top <= area + size
        then
            if area > 0 and size < 2 ^ 26 and size % 4096 == 0 and area % 4096 == 0 then
                return wide(field + 8)
            end
        end
    end
end

local function has_room()
    local parameters = jit.status() and jit.arch == 'x64' and find_parameters(roots.global_state())
    if not parameters then
        return false
    end
    -- Traces take the lowest numbers that are free.
    local most_traces = math.min(words[parameters + MOST_TRACES_AT], 65534)
    for number = most_traces - TRACES_NEEDED, most_traces do
        if number < 1 or jit_util.traceinfo(number) then
            return false
        end
    end
    local used = code_bytes(parameters) or not jit_util.traceinfo(1) and 0
    return used and used + CODE_BYTES_NEEDED <= 1024 * words[parameters + MOST_CODE_KIB_AT]
end

-- `modules` list their inner functions as `compiled`. If they may be, gives the function that drops their traces.
return function(modules)
    local function switch(set)
        for _, module in ipairs(modules) do
            for _, func in ipairs(module.compiled) do
                set(func)
            end
        end
    end
    if has_room() then
        switch(jit.on)
        return function()
            switch(jit.off)
        end
    end
end
