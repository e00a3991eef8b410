-- Tells whether the sampler's control group, or one above it, has used up its quota of CPU, as a container at its limit
-- does.

local linux = require('ljprof.sampler.linux')

local ROOT = '/sys/fs/cgroup'
-- A quota is usually for a period of 100 ms. It counts as used up if so many ran out between two readings.
local READING_MILLISECONDS, LEAST_PERIODS = 500, 2

-- A container may see its own group at the root, and the first version has a tree for each controller.
local function folders()
    local groups = '\n' .. linux.read_file('/proc/self/cgroup')
    local first = groups:match('\n%d+:[%w_,]-%f[%w]cpu%f[^%w][%w_,]*:([^\n]*)')
    local list = { first and ROOT .. '/cpu' or ROOT }
    for name in (first or groups:match('\n0::([^\n]*)') or ''):gmatch('/[^/]+') do
        list[#list + 1] = list[#list] .. name
    end
    return list
end

local function cores_of(folder)
    local text = ''
    for _, name in ipairs({ '/cpu.max', '/cpu.cfs_quota_us', '/cpu.cfs_period_us' }) do
        text = text .. linux.read_file(folder .. name)
    end
    local quota, period = text:match('^(%d+)%s(%d+)')
    return quota and quota / period
end

-- The function gives the smallest such quota, in cores, or nil.
return function()
    local places, counts, due, smallest = folders(), {}, 0, nil
    return function(now)
        if now >= due then
            due, smallest = now + READING_MILLISECONDS, nil
            for _, folder in ipairs(places) do
                local last, count = counts[folder], linux.read_file(folder .. '/cpu.stat'):match('nr_throttled (%d+)')
                local cores = count and last and count - last >= LEAST_PERIODS and cores_of(folder)
                counts[folder], smallest = count, cores and math.min(cores, smallest or cores) or smallest
            end
        end
        return smallest
    end
end
