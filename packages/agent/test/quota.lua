local equal = require('support').equal
local linux = require('ljprof.sampler.linux')
local new_quota = require('ljprof.sampler.quota')

local FIRST_VERSION = '5:cpuset:/other\n4:cpu,cpuacct:/docker/1\n0::/\n'

local tests = {}

for name, case in pairs({
    ['a service'] = { '0::/system.slice/db.service\n', '/system.slice/db.service' },
    ['a container'] = { '0::/\n', '/' },
    ['a group of the first version'] = { FIRST_VERSION, '/cpu/docker/1' },
    ['a container of the first version'] = { FIRST_VERSION, '/cpu' },
}) do
    tests[name .. ' is throttled for as long as its quota keeps running out'] = function()
        local files = { ['/proc/self/cgroup'] = case[1] }
        function linux.read_file(path)
            return files[path] or ''
        end
        local is_throttled, answers = new_quota(), {}
        for second, count in ipairs({ 70, 71, 80, 80 }) do
            files['/sys/fs/cgroup' .. case[2] .. '/cpu.stat'] = ('nr_periods 900\nnr_throttled %d\n'):format(count)
            answers[second] = tostring(is_throttled(1000 * second))
        end
        equal(table.concat(answers, ' '), 'false false true false')
    end
end

return tests
