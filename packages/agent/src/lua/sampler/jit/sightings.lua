-- Keeps what the samples show of each Lua function: which of its instructions ran, and what they called.

local Bytecode = require('ljprof.sampler.jit.bytecode')

local OP = Bytecode.OP
local MOST_FUNCTIONS, MOST_CALLERS = 2000, 8

local function add_one(counts, key)
    counts[key] = (counts[key] or 0) + 1
end

local function commonest(counts)
    local best
    for key, count in pairs(counts or {}) do
        best = (not best or count > counts[best]) and key or best
    end
    return best
end

return function(target, global)
    local memory, layout, objects = target.memory, target.layout, target.objects
    local sightings, count, round = { all = {} }, 0, 0

    local function index_of(frame)
        return math.max(0, (frame.pc - frame.prototype - layout.prototype.size) / 4 - 1)
    end

    -- A prototype may be freed, and another made in its place.
    local function function_of(frame)
        local fn = sightings.all[frame.prototype]
        if not fn or fn.chunk ~= frame.chunk or fn.first ~= frame.first or fn.last ~= frame.last then
            fn = { prototype = frame.prototype, chunk = frame.chunk, first = frame.first, last = frame.last }
            fn.exact, fn.rough, fn.lines, fn.callees, fn.builtins, fn.reasons = {}, {}, {}, {}, {}, {}
            fn.interpreted, fn.in_finalizer, fn.while_off = 0, 0, 0
            sightings.all[frame.prototype], count = fn, count + 1
        end
        return fn
    end

    -- Code that is made all the time must not crowd out the code that is hot.
    local function forget_rare()
        local least = 2
        while count > MOST_FUNCTIONS / 2 do
            count = 0
            for prototype, fn in pairs(sightings.all) do
                if fn.interpreted >= least then
                    count = count + 1
                else
                    sightings.all[prototype], fn.callees = nil, {}
                end
            end
            least = 2 * least
        end
    end

    function sightings.add(stack, is_jit_off)
        local callee, is_in_finalizer
        for _, frame in ipairs(stack.lua) do
            is_in_finalizer = is_in_finalizer or frame.is_finalizer
        end
        sightings.has_finalizers = sightings.has_finalizers or is_in_finalizer
        for depth = 1, math.min(#stack.lua, MOST_CALLERS) do
            local frame = stack.lua[depth]
            local fn = frame.chunk and function_of(frame)
            local index = fn and frame.pc and index_of(frame)
            if index then
                add_one(depth == 1 and stack.state == 'I' and #stack.native == 0 and fn.rough or fn.exact, index)
            end
            if index and callee then
                local calls = type(callee) == 'table' and fn.callees or fn.builtins
                calls[index] = calls[index] or {}
                add_one(calls[index], callee)
            end
            if index and depth == 1 and stack.state == 'I' then
                fn.lines[frame.line] = fn.lines[frame.line] or {}
                fn.interpreted, fn.in_finalizer = fn.interpreted + 1, fn.in_finalizer + (is_in_finalizer and 1 or 0)
                fn.while_off = fn.while_off + (is_jit_off and 1 or 0)
                add_one(fn.lines[frame.line], index)
            end
            callee = not frame.is_finalizer and (fn or not frame.prototype and frame.identity)
        end
        if count > MOST_FUNCTIONS then
            forget_rare()
        end
    end

    -- An instruction that has run, or is about to, if the interpreter's pc stands after `index`; nil if there is no
    -- telling. A test moves the pc past its jump before it decides. And right after a jump, the pc looks as if the
    -- instruction before the target ran.
    local function settled(code, index)
        local op = code.op[index]
        if op == OP.JMP and code.op[index - 1] <= OP.LAST_TEST then
            return index - 1
        elseif not code.is_target[index + 1] or code:region_of(index).to == index then
            return op and index
        end
        local jumps = op == OP.JMP or op == OP.UCLO and code:target(index) ~= index + 1 or code:returns_at(index)
        return not jumps and index + 1 or nil
    end

    -- Makes `load` read each function anew.
    function sightings.begin_round()
        round = round + 1
    end

    -- Gives a function its `code`, and the samples of each instruction that `ran`. False if it is gone.
    function sightings.load(fn)
        if fn.round ~= round then
            local is_there = objects.prototype_at(fn.prototype + layout.prototype.size + 4) == fn.prototype
            local ok, chunk, first = pcall(objects.describe, fn.prototype)
            fn.round, fn.ran = round, {}
            fn.code = is_there
                and ok
                and chunk == fn.chunk
                and first == fn.first
                and Bytecode.read(memory, layout, fn.prototype)
            for _, counts in ipairs(fn.code and { fn.exact, fn.rough } or {}) do
                for index, samples in pairs(counts) do
                    local at = counts == fn.exact and index or settled(fn.code, index)
                    if at then
                        fn.ran[at] = (fn.ran[at] or 0) + samples
                    end
                end
            end
        end
        return fn.code and true or false
    end

    -- The instruction of a line that was most often seen interpreted, if it is sure to have run.
    function sightings.hottest(fn, line)
        local index = math.min(commonest(fn.lines[line]), fn.code.last)
        return fn.exact[index] and index or settled(fn.code, index)
    end

    function sightings.instruction_at(frame)
        local fn = frame and sightings.all[frame.prototype]
        return fn and sightings.load(fn) and fn or nil, fn and index_of(frame)
    end

    function sightings.line(fn, index)
        return objects.line_at(fn.prototype, fn.code.address + 4 * index + 4)
    end

    -- The Lua function that an instruction mostly calls, unless it mostly calls a builtin or a C function.
    function sightings.callee(fn, index)
        local callee, builtin = commonest(fn.callees[index]), commonest(fn.builtins[index])
        local is_usual = callee and (not builtin or fn.callees[index][callee] >= fn.builtins[index][builtin])
        return is_usual and sightings.load(callee) and callee or nil
    end

    -- The name of the builtin or C function that it mostly calls, which is empty if Lua has none for it.
    function sightings.builtin(fn, index)
        local identity = commonest(fn.builtins[index])
        return identity and (target.names.builtin(global, identity) or '')
    end

    return sightings
end
