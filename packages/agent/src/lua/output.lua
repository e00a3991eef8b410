-- Where the data of a recording goes: the user's file, or a queue that the client fetches from.

local disk = require('ljprof.disk')
local refuse = require('ljprof.failure').refuse

local MIB = 1024 * 1024
local LEAST_ROOM, MOST_WAITING_BYTES = 8 * MIB, 8 * MIB

local output = {}

-- Makes the user's file, and returns its descriptor. If the recording does not start, the file goes again.
function output.create(recording)
    local system, path = recording.system, recording.path
    disk.require_room(system, disk.folder_of(path), LEAST_ROOM, '')
    local fd, problem = system.create(path)
    if not fd then
        refuse('disk', '%s', problem)
    end
    recording:on_close(function()
        system.close(fd)
        return recording.engine or system.remove(path)
    end)
    return fd
end

-- The size at which the user's file must stop, with room left for its sources.
function output.size_limit(recording)
    return disk.room(recording.system, disk.folder_of(recording.path), 0) / 2
end

local function to_file(recording)
    local fd, sink = output.create(recording), { size = 0 }
    local limit = output.size_limit(recording)
    function sink.write(text)
        local is_written = sink.size + #text < 2 * limit and recording.system.write(fd, text)
        sink.size = sink.size + #text
        sink.trouble = (not is_written or sink.size > limit) and 'disk' or sink.trouble
    end
    return sink
end

local function to_queue()
    local pieces, first, last, sink = {}, 1, 0, { size = 0, waiting = 0 }
    function sink.write(text)
        pieces[last + 1] = text
        last, sink.waiting, sink.size = last + 1, sink.waiting + #text, sink.size + #text
        sink.trouble = sink.waiting > MOST_WAITING_BYTES and 'backlog' or sink.trouble
    end
    function sink.read(most)
        local from, size = first, 0
        while first <= last and size < most do
            first, size = first + 1, size + #pieces[first]
        end
        local piece = table.concat(pieces, '', from, first - 1)
        for index = from, first - 1 do
            pieces[index] = nil
        end
        sink.waiting = sink.waiting - size
        return piece
    end
    return sink
end

-- A table with `write`, its `size` so far, any `trouble` that should end the recording, and for a queue `read`
-- and the bytes that are `waiting`.
function output.sink(recording)
    return recording.path and to_file(recording) or to_queue()
end

return output
