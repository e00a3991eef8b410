-- Places a sample between the snapshots of a trace. Machine code has no lines, but it keeps the order of its bytecode.
-- So the sample is as far along the bytecode from one snapshot to the next as it is along the machine code.
--
-- Frames are {prototype, pc}, innermost first. A step is one instruction on the way, as such frames.

local Bytecode = require('ljprof.sampler.jit.bytecode')

local OP = Bytecode.OP
-- For runs of opcodes: about how much machine code each makes, and whether that may call C. The others make none.
local KINDS = {}
for _, run in ipairs({
    { 0, 11, 1 }, -- Comparisons
    { 20, 36, 1 }, -- Arithmetic
    { 21, 21, 2, true }, -- Length
    { 26, 26, 4, true }, -- The three forms of remainder, then power and concatenation
    { 31, 31, 4, true },
    { 36, 38, 4, true },
    { 46, 49, 2 }, -- Stores to upvalues
    { 52, 53, 4, true }, -- New tables
    { 55, 59, 2 }, -- Globals and loads from tables
    { 56, 56, 6 }, -- A load by a variable's key
    { 60, 64, 6, true }, -- Stores to tables
    { 65, 70, 4, true }, -- Calls
}) do
    for op = run[1], run[2] do
        KINDS[op] = { size = run[3], may_call = run[4] }
    end
end
-- A call of C may be any that lies within this share of the way from where it seems to be. It gets the frames that all
-- of those have.
local MARGIN = 0.25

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

return function(memory, layout, objects)
    -- Adds the steps of the function at one `level` of `frames`, from the instruction after `start` up to `finish`.
    -- Without the one it is from the function's start, and without the other until it returns.
    local function add_steps(steps, frames, level, start, finish)
        local prototype, sure = frames[level].prototype, nil
        local code = Bytecode.read(memory, layout, prototype)
        if not code then
            return
        end
        -- A branch that the trace may not have taken counts half, and stands on its test.
        local function add(index, is_unavoidable)
            local kind = KINDS[code.op[index]]
            sure = is_unavoidable and index or sure
            if kind then
                local step =
                    { { prototype = prototype, pc = code.address + 4 * (sure + 1) }, unpack(frames, level + 1) }
                step.size, step.may_call = kind.size * (is_unavoidable and 1 or 0.5), kind.may_call
                step.is_unavoidable = is_unavoidable
                step.key = code.op[index] == OP.TGETS and code.d[index] % 256
                table.insert(steps, step)
            end
        end
        local from, to = start and index_of(code, start.pc) or 1, finish and index_of(code, finish.pc) or code.last + 1
        if start and level > 1 then
            from = from + 1
        elseif start and start.is_test then
            add(from, true)
            from = start.exit == start.pc + 4 and code:target(from + 1) or from + 2
        end
        local loop = start and to <= index_of(code, start.pc) and code:region_of(from)
        if loop and loop ~= code.whole then
            code:each_between(loop, from, loop.to + 1, add)
            from = loop.from
        end
        code:each_between(code.whole, from, to, add)
    end

    -- The functions of one snapshot return as far as one that is in the next too, which then calls the others of that.
    local function add_way(steps, before, after)
        local shared = shared_depth(before, after)
        for level = 1, #before - shared do
            add_steps(steps, before, level, before[level])
        end
        if shared > 0 then
            local level = #before - shared + 1
            add_steps(steps, before, level, before[level], after[#after - shared + 1])
            for deeper = #after - shared, 1, -1 do
                add_steps(steps, after, deeper, nil, after[deeper])
            end
        end
    end

    local function loads_field(step, name)
        local constants = step.key and objects.reference(step[1].prototype + layout.prototype.constants)
        local key = constants and objects.reference(constants - (step.key + 1) * layout.reference)
        return key and objects.text_of(key, #name) == name
    end

    -- Gives the frames at a `share` of the way through some `snapshots`, which are frames too. The innermost has the
    -- `exit` of the snapshot, if that `is_test`. `callee` is the name of the C function that runs there, if any.
    return function(snapshots, share, callee)
        local steps, length = {}, 0
        for index = 2, #snapshots do
            add_way(steps, snapshots[index - 1], snapshots[index])
        end
        for _, step in ipairs(steps) do
            step.start, length = length, length + step.size
        end
        local function distance(step)
            return math.max(step.start - share * length, share * length - step.start - step.size)
        end
        local function nearest(fits)
            local best
            for _, step in ipairs(steps) do
                best = fits(step) and (not best or distance(step) < distance(best)) and step or best
            end
            return best
        end

        -- The FFI's functions are loaded by their names.
        local named = callee and nearest(function(step)
            return loads_field(step, callee)
        end)
        local call = callee
            and nearest(function(step)
                return step.may_call and step.is_unavoidable
            end)
        if named or not call then
            return named or nearest(distance) or snapshots[1]
        end
        for _, step in ipairs(steps) do
            if step.may_call and distance(step) < MARGIN * length then
                call = { unpack(call, #call - math.max(1, shared_depth(call, step)) + 1) }
            end
        end
        return call
    end
end
