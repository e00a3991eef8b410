-- Lists the instructions that a trace runs on its way through some snapshots.
--
-- Frames are {prototype, pc}, innermost first. A step is one instruction on the way, as such frames. It has a `kind`,
-- a `weight` that is less than 1 if the trace may have gone round it, and the `key` of a field that it loads.

local Bytecode = require('ljprof.sampler.jit.bytecode')

local OP = Bytecode.OP
-- For runs of opcodes: about how much machine code each makes, and whether that may call the VM's C functions or any.
-- The other opcodes make none.
local KINDS = {}
for _, run in ipairs({
    { OP.ISLT, OP.ISNEP, size = 1 },
    { OP.UNM, OP.MODVV, size = 1 },
    { OP.LEN, OP.LEN, size = 2, calls = 'vm' },
    { OP.MODVN, OP.MODVN, size = 4, calls = 'vm' },
    { OP.MODNV, OP.MODNV, size = 4, calls = 'vm' },
    { OP.MODVV, OP.CAT, size = 4, calls = 'vm' },
    { OP.POW, OP.POW, size = 4, calls = 'any' },
    { OP.USETV, OP.USETP, size = 2 },
    { OP.TNEW, OP.TDUP, size = 4, calls = 'vm' },
    { OP.GGET, OP.TGETR, size = 2, is_load = true },
    { OP.GSET, OP.GSET, size = 2 },
    { OP.TGETV, OP.TGETV, size = 6, is_load = true },
    { OP.TSETV, OP.TSETR, size = 6, calls = 'vm' },
    { OP.CALLM, OP.ITERN, size = 4, calls = 'any' },
}) do
    for op = run[1], run[2] do
        KINDS[op] = run
    end
end
-- Calls of Lua functions are followed this deep, and this often for one way.
local MOST_DEPTH, MOST_CALLS = 4, 50

local function index_of(code, pc)
    return (pc - code.address) / 4 - 1
end

-- How many frames from the outermost are of the same calls of the same functions.
local function shared_depth(one, other)
    local depth = 0
    while depth < math.min(#one, #other) and one[#one - depth].prototype == other[#other - depth].prototype do
        depth = depth + 1
        if one[#one - depth + 1].pc ~= other[#other - depth + 1].pc then
            break
        end
    end
    return depth
end

local function new_lister(target)
    local memory, layout, objects, operands = target.memory, target.layout, target.objects, target.operands
    local add_instruction

    local function code_of(steps, prototype)
        steps.codes[prototype] = steps.codes[prototype] or Bytecode.read(memory, layout, prototype)
        return steps.codes[prototype]
    end

    -- A function that has no snapshot may have left no code either, so its steps stand on the line that calls it.
    local function add_callee(steps, prototype, place, weight, depth)
        local code, frame = code_of(steps, prototype), { prototype = prototype, caller = true }
        steps.calls = steps.calls + 1
        if code then
            code:each_between(code.whole, 1, code.last + 1, function(index, is_unavoidable)
                add_instruction(steps, frame, code, index, place, is_unavoidable and weight or weight / 2, depth)
            end)
        end
    end

    -- `place` has the frames that the step stands on. A tail call of a function that the next snapshot has entered adds
    -- nothing, since that function's steps follow.
    function add_instruction(steps, frame, code, index, place, weight, depth)
        local op, at = code.op[index], code.address + 4 * index
        local may_follow = op >= OP.CALLM and op <= OP.CALLT and depth < MOST_DEPTH and steps.calls < MOST_CALLS
        local callee = may_follow and operands.callee_of(frame, at, steps.constants)
        local prototype = callee and objects.prototype_of(callee)
        if not prototype and KINDS[op] then
            local step = { unpack(place) }
            step.kind, step.weight, step.key = KINDS[op], weight, op == OP.TGETS and operands.constant_of(frame, at)
            table.insert(steps, step)
        elseif prototype and not (code:returns_at(index) and steps.entered[prototype]) then
            add_callee(steps, prototype, place, weight, depth + 1)
        end
    end

    -- Adds the steps of the function at one `level` of `frames`, from the instruction after `start` up to `finish`.
    -- Without the one it is from the function's start, and without the other until it returns.
    local function add_function(steps, frames, level, start, finish)
        local frame, sure = { prototype = frames[level].prototype, caller = frames[level + 1] }, nil
        local code = code_of(steps, frame.prototype)
        if not code then
            return
        end
        -- A branch that the trace may not have taken counts half, and stands on its test.
        local function add(index, is_unavoidable)
            sure = is_unavoidable and index or sure
            local pc = code.address + 4 * (sure + 1)
            local place = { { prototype = frame.prototype, pc = pc }, unpack(frames, level + 1) }
            add_instruction(steps, frame, code, index, place, is_unavoidable and 1 or 0.5, 0)
        end
        local first = start and index_of(code, start.pc) or 0
        local from = start and level == 1 and first or first + 1
        local to = finish and index_of(code, finish.pc) or code.last + 1
        if start and start.is_test and first < code.last and code.op[first] <= OP.LAST_TEST then
            add(first, true)
            from = start.exit == start.pc + 4 and code:target(first + 1) or first + 2
        end
        if from < 0 then
            return
        elseif to <= first then
            -- The way back is round a loop, or else through a tail call of the function itself.
            local region = code:region_of(to, first)
            if region ~= code.whole or to < first then
                code:each_between(region, from, region.to + 1, add)
                from = region.from
            end
        end
        code:each_between(code.whole, from, to, add)
    end

    -- The functions of one snapshot return as far as one that is in the next too, which then calls the others of that.
    -- If none is, or if it is in the same call in both, then a tail call has led from the one to the other.
    local function add_stretch(steps, before, after)
        local shared = shared_depth(before, after)
        local level = #before - shared + 1
        local start, finish = before[level], after[#after - shared + 1]
        steps.entered = {}
        for index = 1, math.min(#after, #after - shared + 1) do
            steps.entered[after[index].prototype] = true
        end
        for inner = 1, level - 1 do
            add_function(steps, before, inner, before[inner])
        end
        if start and (start.pc ~= finish.pc or #before == shared and #after == shared) then
            add_function(steps, before, level, start, finish)
        end
        for inner = #after - shared, 1, -1 do
            add_function(steps, after, inner, nil, after[inner])
        end
    end

    -- A return from the function at the trace's base has a snapshot to itself.
    local function leaves_base(frames)
        local op = memory.u8(frames[1].pc - 4)
        return #frames == 1 and op >= OP.RETM and op <= OP.RET1
    end

    -- A `way` lists the frames of the snapshots, and has the trace's `constants`.
    return function(way)
        local steps = { constants = way.constants, codes = {}, calls = 0 }
        for index = 2, #way do
            if not leaves_base(way[index - 1]) then
                add_stretch(steps, way[index - 1], way[index])
            end
        end
        return steps
    end
end

return { new_lister = new_lister, shared_depth = shared_depth }
