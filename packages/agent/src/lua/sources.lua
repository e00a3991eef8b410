-- Finds the text of a Lua file.

local MOST_BYTES = 4 * 1024 * 1024

local function read_source_file(system, path)
    local fd = system.open_to_read(path)
    if not fd then
        return nil
    end
    local size = system.size_of(fd)
    local text = size > 0 and size <= MOST_BYTES and system.read_at(fd, 0, size)
    system.close(fd)
    -- Bytecode starts with an escape character.
    return text and text:byte() ~= 27 and text or nil
end

local function builtin_source(file)
    local tarantool_debug = require('tarantool').debug
    -- getsources() copies the name into a small buffer, unchecked.
    return #file < 63 and tarantool_debug and tarantool_debug.getsources('@' .. file) or nil
end

-- `file` is a chunk's name, less its `@`. For another process, `place` has its `root`, the `folders` that a
-- relative name may start from, and whether it `is_same_program` as this one.
return function(system, file, place)
    -- box.cfg() may have changed the working folder since the file was loaded.
    place = place or { root = '', folders = { '.', os.getenv('PWD') }, is_same_program = true }
    if file:find('^builtin/') then
        return system.fiber and place.is_same_program and builtin_source(file) or nil
    elseif file:sub(1, 1) == '/' then
        return read_source_file(system, place.root .. file)
    end
    for _, folder in ipairs(place.folders) do
        local text = read_source_file(system, folder .. '/' .. file)
        if text then
            return text
        end
    end
end
