-- Gives a sample in compiled code the frames of one of the allocations that it may be for. A trace takes the
-- collector's steps for all of them at once, at its start or at that of its loop.

local new_allocations = require('ljprof.sampler.allocations')
local new_site_finder = require('ljprof.sampler.jit.allocation_site')

return function(target)
    local snapshots, allocations_between, site_of = target.snapshots, new_allocations(target), new_site_finder(target)

    -- At random, by their bytes. One whose size is not fixed counts as an empty table.
    local function draw(candidates, least_bytes)
        local sum, chosen = 0, nil
        for _, each in ipairs(candidates) do
            local bytes = (each.bytes or math.huge) >= least_bytes and (each.bytes or 8 * target.layout.reference) or 0
            sum = sum + bytes
            chosen = math.random() * sum < bytes and each or chosen
        end
        return chosen
    end

    -- A step of the collector is for the trace's whole loop, or for all that comes before.
    local function candidates_at(trace, state, ip, is_in_loop)
        local first, limit = 0, math.huge
        if state ~= target.layout.gc_state then
            first, limit = snapshots.round(trace, ip)
        end
        return allocations_between(
            trace,
            snapshots.start_of(trace, first),
            snapshots.start_of(trace, limit),
            is_in_loop
        )
    end

    local function frames_at(global, state, ip, least_bytes)
        local trace = target.trace_at(global, state, ip)
        local is_in_loop = trace and ip >= (snapshots.loop_of(trace) or math.huge)
        local chosen = trace and draw(candidates_at(trace, state, ip, is_in_loop), least_bytes)
        local index = chosen and snapshots.in_force_at(trace, chosen.number)
        local frames = index and snapshots.frames_of(trace, index)
        if not frames then
            return nil
        end
        local since, next_frames = snapshots.start_of(trace, index), snapshots.frames_of(trace, index + 1) or {}
        chosen.rank = 0
        for _, each in ipairs(allocations_between(trace, since, chosen.number + 1, is_in_loop)) do
            chosen.rank = chosen.rank + (each.kind == chosen.kind and each.operand == chosen.operand and 1 or 0)
        end
        -- Only a step comes before the returns that lead to the allocation.
        local returns = state == target.layout.gc_state and chosen.returns or 0
        return site_of(global, frames, next_frames, chosen, target.ir.constants(trace, chosen.number)), returns
    end

    -- The target, but with traces that are read in this way. Blocks that are known to be smaller are passed over.
    return function(least_bytes)
        local traces = {}
        function traces.frames_at(global, state, ip)
            return frames_at(global, state, ip, least_bytes)
        end
        return setmetatable({ traces = traces }, { __index = target })
    end
end
