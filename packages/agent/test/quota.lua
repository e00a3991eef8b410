local equal = require('support').equal
local linux = require('ljprof.sampler.linux')
local new_quota = require('ljprof.sampler.quota')

local FIRST_VERSION = '5:cpuset:/other\n4:cpu,cpuacct:/docker/1\n0::/\n'

-- Each of the `groups` has its quota, and how often that has run out at each of four readings.
local function quotas_seen(own, groups)
    local files = { ['/proc/self/cgroup'] = own }
    function linux.read_file(path)
        return files[path] or ''
    end
    local used_up_quota, answers = new_quota(), {}
    for second = 1, 4 do
        for path, group in pairs(groups) do
            local folder = '/sys/fs/cgroup' .. path
            files[folder .. '/cpu.stat'] = ('nr_periods 900\nnr_throttled %d\n'):format(group[second])
            if own == FIRST_VERSION then
                files[folder .. '/cpu.cfs_quota_us'] = group.quota .. '\n'
                files[folder .. '/cpu.cfs_period_us'] = '100000\n'
            else
                files[folder .. '/cpu.max'] = group.quota .. ' 100000\n'
            end
        end
        answers[second] = tostring(used_up_quota(1000 * second))
    end
    return table.concat(answers, ' ')
end

local tests = {}

for name, case in pairs({
    ['a service'] = { '0::/system.slice/db.service\n', '/system.slice/db.service' },
    ['the slice above a service'] = { '0::/system.slice/db.service\n', '/system.slice' },
    ['a container'] = { '0::/\n', '' },
    ['a group of the first version'] = { FIRST_VERSION, '/cpu/docker/1' },
    ['a container of the first version'] = { FIRST_VERSION, '/cpu' },
}) do
    tests['the quota of ' .. name .. ' counts for as long as it keeps running out'] = function()
        equal(quotas_seen(case[1], { [case[2]] = { 70, 71, 80, 80, quota = 50000 } }), 'nil nil 0.5 nil')
    end
end

tests['the smallest quota that is used up counts'] = function()
    local groups = {
        ['/node'] = { 0, 9, 18, 27, quota = 400000 },
        ['/node/pod'] = { 0, 0, 9, 9, quota = 25000 },
        ['/node/pod/app'] = { 0, 0, 0, 9, quota = 'max' },
    }
    equal(quotas_seen('0::/node/pod/app\n', groups), 'nil 4 0.25 4')
end

return tests
