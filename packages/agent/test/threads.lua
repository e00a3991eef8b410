local equal = require('support').equal
local linux = require('ljprof.sampler.linux')
local new_threads = require('ljprof.sampler.threads')

local OWN_ID = require('ljprof.system').process_id()
local SWITCHES = 'voluntary_ctxt_switches:\t123456789\nnonvoluntary_ctxt_switches:\t4321\n'
local FEATURES = 'x86_Thread_features:\t\nx86_Thread_features_locked:\t\n'

-- Every file of /proc has this text from now on.
local function fill_proc(text)
    function linux.reread(_, most)
        return text:sub(1, most or 4096)
    end
end

local tests = {}

for name, status in pairs({
    ['at its end'] = 'Name:\ttarantool\n' .. SWITCHES,
    ['before the lines of Linux 6.6'] = 'Name:\tx\n' .. SWITCHES .. FEATURES,
    ['after many groups'] = 'Groups:\t' .. ('1234567 '):rep(1000) .. '\n' .. SWITCHES,
}) do
    tests["finds the switches in a thread's status " .. name] = function()
        fill_proc(status)
        equal(table.concat({ new_threads(OWN_ID).main_switches() }, ' '), '123456789 4321')
    end
end

tests['tells how long a thread has waited for a core, or that the kernel does not count that'] = function()
    fill_proc('900000000 5000000 7\n')
    local waited = new_threads(OWN_ID).watch_waits()
    fill_proc('950000000 5250000 8\n')
    equal(waited(), 0.25)
    fill_proc('0 0 0\n')
    equal(waited(), math.huge)
end

return tests
