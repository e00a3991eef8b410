-- Lets the JIT compiler take the walk's inner loops, which makes them some fifteen times faster.
--
-- A compiler that runs out of traces, or of memory for their code, throws away all of the service's traces. So the walk
-- brings its own room: both limits are raised while it runs. LuaJIT frees machine code only all at once, so the limit
-- on that stays higher by what was taken, and the service has as much room as before. That ends at a limit which is
-- large beside one walk, so that daily snapshots cannot raise it for ever.

local jit = require('jit')
local jit_util = require('jit.util')
local layout = require('ljprof.heap.layout')
local roots = require('ljprof.heap.roots')

local words = layout.words

-- Many times what the walk takes. The number of a trace has 16 bits.
local EXTRA_TRACES, EXTRA_CODE_KIB, MOST_TRACES = 1000, 1024, 65534
local LARGE_CODE_KIB = 8 * 1024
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

-- The bytes of machine code that are taken. The size of the current area is followed by that of them all. Both follow
-- three pointers into it, of which two enclose what is free.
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
                return wide(field + 8) - (top - bottom)
            end
        end
    end
end

-- Gives the function that takes the room back; or nil if the compiler is off, or its limits cannot be read.
local function make_room()
    local parameters = jit.status() and jit.arch == 'x64' and find_parameters(roots.global_state())
    local used = parameters and (code_bytes(parameters) or not jit_util.traceinfo(1) and 0)
    if not used or words[parameters + MOST_TRACES_AT] + EXTRA_TRACES > MOST_TRACES then
        return nil
    end
    local function raise(traces, code_kib)
        require('jit.opt').start(
            'maxtrace=' .. math.max(words[parameters + MOST_TRACES_AT] + traces, 1),
            'maxmcode=' .. math.max(words[parameters + MOST_CODE_KIB_AT] + code_kib, 0)
        )
    end
    local most_kept_kib = math.min(math.max(LARGE_CODE_KIB - words[parameters + MOST_CODE_KIB_AT], 0), EXTRA_CODE_KIB)
    raise(EXTRA_TRACES, EXTRA_CODE_KIB)
    local raised = { words[parameters + MOST_TRACES_AT], words[parameters + MOST_CODE_KIB_AT] }
    return function()
        -- Only whole areas count against the limit.
        local area_kib, taken = words[parameters + AREA_KIB_AT], math.max((code_bytes(parameters) or used) - used, 0)
        local taken_kib = math.min(math.ceil(taken / 1024 / math.max(area_kib, 1)) * area_kib, most_kept_kib)
        -- A limit that the program has set meanwhile stays as it is.
        raise(
            words[parameters + MOST_TRACES_AT] == raised[1] and -EXTRA_TRACES or 0,
            words[parameters + MOST_CODE_KIB_AT] == raised[2] and taken_kib - EXTRA_CODE_KIB or 0
        )
    end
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
    local take_room_back = make_room()
    if take_room_back then
        switch(jit.on)
        return function()
            take_room_back()
            switch(jit.off)
        end
    end
end
