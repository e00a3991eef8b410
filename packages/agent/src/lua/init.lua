-- The agent of ljprof: it records the Tarantool, LuaJIT or OpenResty process that loads it.
--
--   local agent = require('ljprof')
--   assert(agent.start({path = 'cpu.samples', seconds = 30}))
--   agent.stop() -- Or let it stop by itself.
--
-- Then run `ljprof cpu.samples`. The options of start() are:
--
--   path         The file to write. It must not exist.
--   mode         'cpu' (the default), 'native' (the same, but fails if there can be no native frames), 'memory', or
--                'heap' for a snapshot of who holds the Lua heap.
--   seconds      How long it records: 30. For memory, by default until leaks can be told from garbage.
--                A snapshot ends when it is whole.
--   interval     Milliseconds between samples: 10.
--   max_size     The most bytes that it writes: 512 MiB.
--   in_process   true samples with jit.profile, even where a second process could take the samples.
--   wall         true also samples where fibers wait.
--   until_stall  Milliseconds. It records until a stall of that length, and keeps only the last seconds.
--   sources      false keeps no Lua text.
--   full_source  true keeps string literals and comments, which are otherwise blanked.
--   collect      true ends a 'memory' recording with two full collections.
--   force        true accepts a risk to the process, such as a long pause for those collections.
--
-- No function here raises an error. A failure is nil, a message and a code.

local engines = require('ljprof.engines')
local failure = require('ljprof.failure')
local on_exit = require('ljprof.on_exit')
local system = require('ljprof.system')

local current

local function start(options)
    if type(options) ~= 'table' or type(options.path) ~= 'string' then
        failure.refuse('bad-option', 'start() takes a table with a path')
    end
    if current then
        current:check()
        if not current.finished then
            failure.refuse('busy', 'a recording is running already')
        end
    end
    local recording = engines.open(system, options)
    recording:on_close(on_exit(function()
        recording:stop_at_once('exit')
    end))
    current = recording
    return true
end

-- Returns why the recording ended: 'request' if by this call, or else 'time', 'size' and so on.
local function stop()
    if not current then
        failure.refuse('idle', 'nothing was recorded')
    end
    current:check()
    current:stop('request')
    current:wait_for_finish()
    if current.errors > 0 then
        failure.refuse('failed', 'the agent caught %d errors; the first was: %s', current.errors, current.first_error)
    end
    return current.reason
end

return { start = failure.protected(start), stop = failure.protected(stop) }
