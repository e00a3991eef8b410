-- Finds the messages for the compiler's reasons, whose numbers differ between releases. They are in the module
-- jit.vmdef, which Tarantool has in its binary, and LuaJIT in a folder that its binary names.

local linux = require('ljprof.sampler.linux')
local system = require('ljprof.system')

local PIECE, OVERLAP, MOST_BYTES, HEAD_BYTES = 512 * 1024, 8192, 256 * 1024 * 1024, 1024

local function messages_in(text)
    local at = text:find('traceerr = {\n[0]="', 1, true)
    local list, messages, number = at and text:match('^%b{}', at + 11), {}, 0
    for message in (list or ''):gmatch('"([^"\n]*)",') do
        messages[number], number = message, number + 1
    end
    return number > 0 and messages or nil
end

local function messages_beside(root, text)
    local at = text:find('./?.lua;/', 1, true)
    local folder = at and text:match('^[^%z]*', at):match(';(/[^;?]*/luajit[^;?/]*)/%?%.lua')
    return folder and messages_in(linux.read_file(root .. folder .. '/jit/vmdef.lua'))
end

return function(pid, memory, module)
    local root, offset, fd = '/proc/' .. pid .. '/root', 0, nil
    local messages = { by_number = {} }
    for _, path in ipairs({ root .. module.path, '/proc/' .. pid .. '/exe' }) do
        local opened = not fd and system.open_to_read(path)
        if opened and system.read_at(opened, 0, HEAD_BYTES) == memory.bytes(module.start, HEAD_BYTES) then
            fd = opened
        elseif opened then
            system.close(opened)
        end
    end

    -- Reads one more piece of the binary, so that no look is late for it. Returns whether there is more to read.
    function messages.search()
        local text = fd and system.read_at(fd, offset, PIECE + OVERLAP) or ''
        local found = messages_in(text) or not module.name:find('tarantool') and messages_beside(root, text)
        messages.by_number, offset = found or messages.by_number, offset + PIECE
        if fd and (found or #text <= PIECE or offset >= MOST_BYTES) then
            system.close(fd)
            fd = nil
        end
        return fd ~= nil
    end

    return messages
end
