local engines = require('ljprof.engines')
local facts = require('ljprof.facts')
local support = require('support')

local equal, matches, MIB = support.equal, support.matches, support.MIB

-- A process with a heap of some MiB, and a memprof that opens its file on the fake disk.
local function server(heap)
    local system, memprof = support.fake_system(), { heap = heap }
    function facts.lua_heap()
        return memprof.heap * MIB
    end
    function memprof.start(path)
        memprof.fd = system.open_to_read(path)
        memprof.file = system.open[memprof.fd]
        return true
    end
    function memprof.stop()
        system.close(memprof.fd)
        memprof.is_stopped = true
        return true
    end
    rawset(_G, 'misc', { memprof = memprof })
    facts.version = 'Tarantool 2.8.4'
    return system, memprof
end

local function open(system, options)
    options = options or {}
    options.mode = 'memory'
    return engines.open(system, options)
end

local tests = {}

tests['asks for room that grows with the heap'] = function()
    local system, memprof = server(700)
    system.file_limit = 128 * MIB
    matches(select(2, support.refusal(open, system)), '`ulimit %-f` of 128 MiB.* needs 3174 MiB.* heap of 700 MiB')
    system.file_limit, system.free = math.huge, 160 * MIB
    matches(select(2, support.refusal(open, system)), 'only 160 MiB are free in /tmp .* needs 3302 MiB')
    equal(memprof.fd or next(system.open) or next(system.files), nil)
end

tests['stops from a finalizer while one more cycle would still fit'] = function()
    local system, memprof = server(10)
    system.file_limit = 200 * MIB
    local recording = open(system)
    memprof.file.padding = 130 * MIB
    collectgarbage()
    equal(recording.reason, nil)
    memprof.heap = 20
    collectgarbage()
    equal(recording.reason, 'disk')
    equal(memprof.is_stopped, true)
end

tests["keeps memprof's descriptor from child processes, and its file has no name"] = function()
    local system, memprof = server(10)
    open(system)
    equal(system.kept_from_children, memprof.fd)
    equal(next(system.files), nil)
end

tests['does not stop a memprof that somebody else has started since'] = function()
    local system, memprof = server(10)
    local recording = open(system)
    system.close(memprof.fd)
    recording:check()
    equal(recording.reason, 'replaced')
    equal(memprof.is_stopped, nil)
end

tests['ends early only if no time was asked for, and never before 30 s'] = function()
    for seconds, reason in pairs({ [false] = 'conclusive', [60] = false }) do
        local system = server(10)
        local recording = open(system, { seconds = seconds or nil })
        for _ = 1, 6 do
            collectgarbage()
        end
        equal(recording.reason, nil)
        system.now = 30000
        recording:check()
        equal(recording.reason or false, reason)
    end
end

tests['asks before collections that would take over a tenth of a second'] = function()
    local system = server(1100)
    local code, message = support.refusal(open, system, { collect = true })
    equal(code, 'risky')
    matches(message, '1100 MiB would freeze the server for up to 2.2 s')
    for heap, force in pairs({ [1100] = true, [40] = false }) do
        local recording = open(server(heap), { collect = true, force = force })
        recording:stop('time')
        equal(recording.engine.status().collected, true)
    end
end

tests['does not collect a heap that has grown far past what was estimated'] = function()
    local system, memprof = server(40)
    local recording = open(system, { collect = true })
    memprof.heap = 400
    recording:stop('time')
    equal(recording.engine.status().collected, false)
end

tests['never restarts a collector that the program has stopped'] = function()
    local system = server(10)
    local recording = open(system, { collect = true, force = true })
    collectgarbage('stop')
    recording:stop('time')
    equal(collectgarbage('isrunning'), false)
    matches(select(2, support.refusal(open, system, { collect = true, force = true })), 'has stopped the collector')
end

return tests
