-- Reads a Lua stack with the debug library, as frames of a samples file.

local Samples = require('ljprof.samples')

local getinfo = debug.getinfo
local LIBRARIES = { '_G', 'coroutine', 'string', 'table', 'os', 'io', 'ffi', 'fiber', 'box', 'json', 'msgpack' }
-- The types in the registry whose methods wait.
local TYPES = { ['fiber.channel'] = 'channel:', ['fiber.cond'] = 'cond:', fiber = 'fiber:' }

local function builtin_names()
    local names = {}
    local function add(prefix, functions)
        for key, value in next, type(functions) == 'table' and functions or {} do
            if type(key) == 'string' and type(value) == 'function' and getinfo(value, 'S').linedefined < 0 then
                names[value] = prefix .. key
            end
        end
    end
    for name, prefix in pairs(TYPES) do
        add(prefix, debug.getregistry()[name])
    end
    for _, library in ipairs(LIBRARIES) do
        add(library == '_G' and '' or library .. '.', package.loaded[library])
    end
    return names
end

local function depth_of(thread)
    local present, absent = Samples.INNER_FRAMES, 65536
    while absent - present > 1 do
        local level = math.floor((present + absent) / 2)
        if getinfo(thread, level, '') then
            present = level
        else
            absent = level
        end
    end
    return absent
end

-- Returns a function that gives the frames of `thread` from `level` outwards. The first of them runs `line`.
return function(samples)
    local builtins = builtin_names()

    -- A C function with no name at all is left out, and so is pcall, which compiled code does not show.
    local function frame_of(thread, level, info, line)
        if info.linedefined >= 0 then
            return samples:lua_frame(info.source, info.linedefined, info.lastlinedefined, math.max(line, 0))
        elseif info.func == pcall or info.func == xpcall then
            return nil
        end
        local called = not builtins[info.func] and getinfo(thread, level, 'n').name
        local name = builtins[info.func] or called and called:find('^[%a_][%w_]*$') and '[C] ' .. called:sub(1, 200)
        return name and samples:named_frame('builtin', name) or nil
    end

    return function(thread, level, line)
        local frames, info = {}, getinfo(thread, level, 'fSl')
        while info do
            frames[#frames + 1] = frame_of(thread, level, info, line or info.currentline)
            level, line = level + 1, nil
            -- Each level takes longer to reach than the last, so the middle of a deep stack is left out.
            if level == Samples.INNER_FRAMES and getinfo(thread, level + Samples.OUTER_FRAMES, '') then
                frames[#frames + 1], level = Samples.LEFT_OUT, depth_of(thread) - Samples.OUTER_FRAMES
            end
            info = getinfo(thread, level, 'fSl')
        end
        return frames
    end
end
