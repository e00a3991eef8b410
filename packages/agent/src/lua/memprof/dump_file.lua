-- The file that memprof writes to. It loses its name at once, so that it outlives nothing, not even a crash.

local refuse = require('ljprof.failure').refuse

-- A client on the same machine knows the file by its `token`.
return function(recording, token)
    local system = recording.system
    local private_folder = system.make_private_folder()
        or refuse('disk', 'the server can write to none of $TMPDIR, /tmp and /var/tmp')
    local file = { path = private_folder .. '/dump-' .. (token or ''), folder = private_folder:match('^(.*)/') }
    local fd, their_fd, offset = nil, nil, 0

    local function remove()
        system.remove(file.path)
        system.remove(private_folder)
    end
    recording:on_close(function()
        remove()
        return fd and system.close(fd)
    end)
    fd = assert(system.create(file.path))
    file.descriptor = fd

    local function path_of(descriptor)
        return system.read_link('/proc/self/fd/' .. descriptor)
    end

    -- Calls `open`, in which memprof opens the path. It gets the lowest free descriptor.
    function file.hand_over(open)
        local lowest = assert(system.open_to_read(file.path))
        system.close(lowest)
        open(file.path)
        their_fd = path_of(fd) and path_of(lowest) == path_of(fd) and lowest
        if their_fd or not path_of(fd) then
            system.close_on_exec(lowest)
        end
        remove()
    end

    -- False once somebody else has stopped memprof.
    function file.is_in_use()
        return not their_fd or path_of(their_fd) == path_of(fd)
    end

    function file.size()
        return system.size_of(fd)
    end

    function file.head()
        return system.read_at(fd, 0, 4)
    end

    function file.read(most)
        local length = math.min(most, file.size() - offset)
        local piece = length > 0 and assert(system.read_at(fd, offset, length)) or ''
        offset = offset + #piece
        return piece
    end

    return file
end
