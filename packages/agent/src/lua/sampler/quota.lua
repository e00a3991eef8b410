-- Tells whether the sampler's control group has used up its quota of CPU, as a container at its limit does.

local linux = require('ljprof.sampler.linux')

local ROOT = '/sys/fs/cgroup'
-- A quota is usually for a period of 100 ms. It counts as used up if so many ran out between two readings.
local READING_MILLISECONDS, LEAST_PERIODS = 500, 2

-- A container may see its own group at the root, and the first version has a tree for each controller.
local function folders()
    local groups = '\n' .. linux.read_file('/proc/self/cgroup')
    local first = groups:match('\n%d+:[%w_,]-%f[%w]cpu%f[^%w][%w_,]*:([^\n]*)')
    local root = first and ROOT .. '/cpu' or ROOT
    return { root .. (first or groups:match('\n0::([^\n]*)') or ''), root }
end

return function()
    local places, due, last, is_throttled = folders(), 0, nil, false
    return function(now)
        if now >= due then
            local count
            for _, folder in ipairs(places) do
                count = count or linux.read_file(folder .. '/cpu.stat'):match('nr_throttled (%d+)')
            end
            is_throttled = count and last and count - last >= LEAST_PERIODS or false
            due, last = now + READING_MILLISECONDS, count
        end
        return is_throttled
    end
end
