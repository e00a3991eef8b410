local equal = require('support').equal
local new_threads = require('ljprof.sampler.threads')
local system = require('ljprof.system')

local SWITCHES = 'voluntary_ctxt_switches:\t123456789\nnonvoluntary_ctxt_switches:\t4321\n'
local FEATURES = 'x86_Thread_features:\t\nx86_Thread_features_locked:\t\n'

local tests = {}

for name, status in pairs({
    ['at its end'] = 'Name:\ttarantool\n' .. SWITCHES,
    ['before the lines of Linux 6.6'] = 'Name:\tx\n' .. SWITCHES .. FEATURES,
    ['after many groups'] = 'Groups:\t' .. ('1234567 '):rep(1000) .. '\n' .. SWITCHES,
}) do
    tests["finds the switches in a thread's status " .. name] = function()
        local path = os.tmpname()
        local file = assert(io.open(path, 'w'))
        file:write(status)
        file:close()
        local fd = system.open_to_read(path)
        os.remove(path)
        function system.open_to_read()
            return fd
        end
        equal(table.concat({ new_threads(1).main_switches() }, ' '), '123456789 4321')
    end
end

return tests
