-- Writes bytes straight to a console's socket, ahead of the reply. In a reply they would be copied several times over,
-- and 100 KB would hold the thread for 5 ms.

local ffi = require('ffi')
local socket = require('socket')

local function send(system, fd, text)
    local sent = system.write_bytes(fd, text, #text)
    while sent < #text do
        -- Like the console itself, this waits for as long as the connection lives.
        socket.iowait(fd, 'W')
        local count = system.write_bytes(fd, ffi.cast('const char *', text) + sent, #text - sent)
        assert(count > 0, 'the client has gone')
        sent = sent + count
    end
end

-- Returns what is left for the reply: all of `bytes`, unless the client is on a console.
return function(system, bytes)
    local fd = bytes ~= '' and box.session.type() == 'console' and box.session.fd()
    if not fd or fd < 0 then
        return bytes
    end
    send(system, fd, ('ljprof bytes %d\n'):format(#bytes))
    send(system, fd, bytes)
    return ''
end
