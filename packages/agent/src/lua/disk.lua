-- How much can be written without harm to the process or to its neighbours.

local refuse = require('ljprof.failure').refuse

local MIB = 1024 * 1024

local disk = {}

-- A server needs this much for its own files.
local RESERVE = 128 * MIB

-- How many more bytes a file of `size` bytes in `folder` can take. The second result tells if `ulimit -f` decides.
function disk.room(system, folder, size)
    local free = system.free_space(folder)
    if not free then
        refuse('disk', 'cannot tell how much room there is in %s', folder)
    end
    local file_room = system.largest_file() - size
    return math.min(free - RESERVE, file_room), file_room < free - RESERVE
end

-- Refuses unless a new file in `folder` can take `needed` bytes, and says `why` it needs them.
function disk.require_room(system, folder, needed, why)
    local room, is_file_limit = disk.room(system, folder, 0)
    if room >= needed then
        return
    elseif is_file_limit then
        refuse(
            'disk',
            'the server runs under a `ulimit -f` of %d MiB, and a larger file would kill it; '
                .. 'the recording needs %d MiB%s',
            room / MIB,
            math.ceil(needed / MIB),
            why
        )
    end
    refuse(
        'disk',
        'only %d MiB are free in %s on the server, and a full disk would harm it; ' .. 'the recording needs %d MiB%s',
        (room + RESERVE) / MIB,
        folder,
        math.ceil((needed + RESERVE) / MIB),
        why
    )
end

function disk.folder_of(path)
    return path:match('^(.+)/') or path:match('^/') or '.'
end

return disk
