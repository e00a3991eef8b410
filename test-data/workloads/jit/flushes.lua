-- Has all traces flushed again and again, and prints how often that was for machine code and for another cause.
--   tarantool flushes.lua FLUSHES maxtrace|maxmcode|both|asked [NAME OF THE RULES]
local wanted, cause = tonumber(arg[1]), arg[2]
local OPTIONS = {maxtrace = {'maxtrace=200', 'maxmcode=8192'}, maxmcode = {'maxtrace=20000', 'maxmcode=128'}}
jit.opt.start(unpack(OPTIONS[cause] or {'hotloop=56'}))

local flushes, for_code, messages = 0, 0, require('jit.vmdef').traceerr
jit.attach(function(event, _, _, _, reason)
    flushes = flushes + (event == 'flush' and 1 or 0)
    for_code = for_code + (event == 'abort' and messages[reason] == 'failed to allocate mcode memory' and 1 or 0)
end, 'trace')

local function work(seconds)
    local deadline = os.clock() + seconds
    repeat until os.clock() > deadline
end
jit.off(work)

local kept = {}
local function run_rule(number)
    local rule = loadstring('local s = 0 for i = 1, 300 do s = s + i % ' .. number .. ' end return s', arg[3] and arg[3] .. number)
    kept[number % 2000] = cause ~= 'both' and rule or nil
    return rule() + 1
end

work(0.3)
local number = 1
while flushes < wanted do
    number = number + 1
    run_rule(number)
    work(cause == 'asked' and 0.02 or cause == 'both' and 0.0001 or 0.0005)
    if cause == 'asked' and number % 8 == 0 then
        jit.flush()
    end
end
work(0.3)
print(flushes, for_code)
os.exit(0)
