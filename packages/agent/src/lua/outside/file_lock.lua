-- The server empties the file to which the sampler appends. This lock keeps it from losing a line that way.
-- Linux on x86-64 only.

local ffi = require('ffi')

local F_SETLK, F_SETLKW, F_WRLCK, F_UNLCK = 6, 7, 1, 2

local function holding(command)
    return function(fd, work)
        -- A `struct flock` for the whole file.
        local lock = ffi.new('int16_t[16]', { F_WRLCK, 0 })
        if ffi.C.ljprof2_fcntl(fd, command, lock) == 0 then
            local result = work()
            lock[0] = F_UNLCK
            ffi.C.ljprof2_fcntl(fd, F_SETLK, lock)
            return result
        end
    end
end

-- Each takes a descriptor and a function. The server never waits for the sampler.
return { if_free = holding(F_SETLK), when_free = holding(F_SETLKW) }
