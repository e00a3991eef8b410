-- Tells where in Lua a piece of compiled code is.

local new_trace_lines = require('ljprof.sampler.jit.trace_lines')

-- Each takes some 200 bytes.
local MOST_REMEMBERED_STEPS = 10000

return function(target)
    local traces, snapshots, lines = {}, target.snapshots, new_trace_lines(target)
    local remembered, count = {}, 0

    -- Listing the steps of a way takes longer than all the rest of a sample. Its key changes with its trace.
    local function steps_of(trace, way, first, limit, code)
        local key = ('%d %d %d %d %d %d'):format(trace, first, limit, code, way[1][1].pc, way[#way][1].pc)
        if not remembered[key] then
            if count > MOST_REMEMBERED_STEPS then
                remembered, count = {}, 0
            end
            local last = snapshots.start_of(trace, limit)
            way.constants = target.ir.constants(trace, last)
            way.loads = target.ir.count_loads(trace, snapshots.start_of(trace, first), last)
            remembered[key] = lines.measure(way)
            count = count + #remembered[key] + 1
        end
        return remembered[key]
    end

    -- The frames at `ip`, innermost first. Nil if they cannot be read. The last is the function at the trace's base, or
    -- as many callers above it as the second result says. `called` is the native frame that the trace has called there.
    function traces.frames_at(global, state, ip, called)
        local trace = target.trace_at(global, state, ip)
        if not trace then
            return nil
        end
        -- The time is that of the instruction which has just ended.
        ip = math.max(ip - 1, target.memory.u64(trace + target.layout.trace.code))
        local way, first, limit, from, to = {}, snapshots.round(trace, ip)
        for index = first, limit do
            -- After the last snapshot, a loop goes back to where the trace started.
            local is_round = index == snapshots.count(trace) and snapshots.loop_of(trace)
            way[#way + 1] = snapshots.frames_of(trace, is_round and 0 or index)
            if not way[1] then
                return nil
            end
        end
        local frames, steps = {}, steps_of(trace, way, first, limit, from)
        for index, frame in ipairs(lines.frames_at(steps, (ip - from) / math.max(1, to - from), called)) do
            frames[index] = { prototype = frame.prototype, pc = frame.pc }
        end
        return frames, 0
    end

    return traces
end
