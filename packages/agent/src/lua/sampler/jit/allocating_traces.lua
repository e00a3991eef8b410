-- Gives a sample in compiled code the frames of one of the allocations that it may be for. A trace takes the
-- collector's steps for all of them at once, at its start or at that of its loop.

local new_allocations = require('ljprof.sampler.allocations')
local new_site_finder = require('ljprof.sampler.jit.allocation_site')

return function(target)
    local allocations, site_of = new_allocations(target.memory, target.layout, target.objects), new_site_finder(target)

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

    local function frames_at(global, state, ip, least_bytes)
        local trace, first, limit, is_in_loop = target.traces.instructions_at(global, state, ip)
        local chosen = trace and draw(allocations.between(trace, first, limit, is_in_loop), least_bytes)
        if not chosen then
            return nil
        end
        local frames, next_frames, since = target.traces.frames_round(trace, chosen.number)
        chosen.rank, chosen.follows_test = 0, allocations.follows_test(trace, since, chosen.number)
        for _, each in ipairs(allocations.between(trace, since, chosen.number + 1, is_in_loop)) do
            chosen.rank = chosen.rank + (each.kind == chosen.kind and each.operand == chosen.operand and 1 or 0)
        end
        -- Only a step comes before the returns that lead to the allocation.
        local returns = state == target.layout.gc_state and chosen.returns or 0
        return frames and site_of(
            global,
            frames,
            next_frames or {},
            chosen,
            allocations.constants(trace, chosen.number)
        ),
            returns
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
