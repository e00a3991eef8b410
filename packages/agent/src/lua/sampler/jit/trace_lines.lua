-- Places a sample between the snapshots of a trace. Machine code has no lines, but it keeps the order of its bytecode.
-- So the sample is as far along the bytecode from one snapshot to the next as it is along the machine code.

local Steps = require('ljprof.sampler.jit.steps')

-- A call of C may be any that lies within this share of the way from where it seems to be. It gets the frames that all
-- of those have.
local MARGIN = 0.25

local function shared_frames(one, other)
    return { unpack(one, #one - math.max(1, Steps.shared_depth(one, other)) + 1) }
end

-- Gives each step its `start` and `size`, and returns the length of all. The compiler moves many loads out of a loop or
-- does without them, so they shrink to the `loads` that are left.
local function measure(steps, loads)
    local wanted, length = 0, 0
    for _, step in ipairs(steps) do
        wanted = wanted + (step.kind.is_load and step.weight or 0)
    end
    for _, step in ipairs(steps) do
        step.start = length
        step.size = step.kind.size * step.weight * (step.kind.is_load and math.min(1, loads / wanted) or 1)
        length = length + step.size
    end
    return length
end

return function(target)
    local lines, steps_of = {}, Steps.new_lister(target)

    -- The steps of a `way`, which has the count of its `loads`. `around` has the frames that its two ends share.
    function lines.measure(way)
        local steps = steps_of(way)
        steps.length, steps.around = measure(steps, way.loads), shared_frames(way[1], way[#way])
        steps.constants, steps.codes = nil, nil
        return steps
    end

    -- The frames at a `share` of those steps. `called` is the native frame that the trace has called there, if any.
    function lines.frames_at(steps, share, called)
        local length = steps.length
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

        local function has_code(step)
            return step.size > 0
        end
        local function may_call(step)
            return step.kind.calls == 'any' or step.kind.calls and called.module == target.layout.module
        end
        local function may_call_on_every_path(step)
            return step.weight == 1 and may_call(step)
        end

        -- The FFI's functions are loaded by their names.
        local name = called and target.symbols.function_at(called.module, called.address, called.start).name
        local named = name
            and nearest(function(step)
                return step.key and target.objects.text_of(step.key, #name) == name
            end)
        local call = called and (nearest(may_call_on_every_path) or nearest(may_call))
        if named or not call then
            return named or nearest(has_code) or steps.around
        end
        for _, step in ipairs(steps) do
            call = may_call(step) and distance(step) < MARGIN * length and shared_frames(call, step) or call
        end
        return call
    end

    return lines
end
