-- Turns a decoded stack into the numbered frames of a samples file, innermost first.

local Samples = require('ljprof.samples')

local MARKERS = Samples.STATE_MARKERS

local function add_lua_frames(frames, samples, target, global, lua)
    local skip_from, skip_to = Samples.INNER_FRAMES, #lua - Samples.OUTER_FRAMES
    for index, frame in ipairs(lua) do
        if index > skip_from and index <= skip_to then
            frames[#frames + 1] = index == skip_to and Samples.LEFT_OUT or nil
        elseif frame.chunk then
            frames[#frames + 1] = samples:lua_frame(frame.chunk, frame.first, frame.last, frame.line, frame.prototype)
        else
            -- A C function that Lua has no name for shows as a native frame, if at all.
            local name = target.names.builtin(global, frame.identity)
            frames[#frames + 1] = name and samples:named_frame('builtin', name)
        end
        frames[#frames + 1] = frame.is_finalizer and samples:named_frame('marker', '[finalizer]') or nil
    end
end

-- `leaf` is a marker to end the stack in, if any.
return function(samples, target, taken, stack, leaf)
    local frames = { leaf and samples:named_frame('marker', leaf) }
    if not stack then
        return { samples:named_frame('marker', '[unattributed]') }
    end
    for _, frame in ipairs(stack.native) do
        table.insert(
            frames,
            samples:native_frame(frame.address, target.symbols.function_at(frame.module, frame.address, frame.start))
        )
    end
    frames[#frames + 1] = stack.has_gap and Samples.LEFT_OUT or nil
    frames[#frames + 1] = stack.allocation and samples:named_frame('marker', stack.allocation)
    frames[#frames + 1] = MARKERS[stack.state] and samples:named_frame('marker', MARKERS[stack.state])
    add_lua_frames(frames, samples, target, taken.global, stack.lua)
    frames[#frames + 1] = stack.is_cut and Samples.LEFT_OUT or nil
    frames[#frames + 1] = stack.request and samples:named_frame('request', stack.request) or nil
    return #frames > 0 and frames or { samples:named_frame('marker', '[unattributed]') }
end
