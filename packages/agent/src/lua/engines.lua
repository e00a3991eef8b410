-- Checks the options of a recording, chooses its engine, and starts it.

local Recording = require('ljprof.recording')
local facts = require('ljprof.facts')
local failure = require('ljprof.failure')

local refuse = failure.refuse

local function number_option(options, name, default)
    local value = options[name] == nil and default or options[name]
    if type(value) ~= 'number' or value ~= value or value <= 0 then
        refuse('bad-option', '%s must be a number above 0', name)
    end
    return value
end

-- Samples from outside where that is allowed, and otherwise from inside.
local function start_cpu(recording, options)
    recording.fallback = options.fallback
    if not options.in_process then
        local ok, problem = pcall(recording.start, recording, require('ljprof.outside.engine'), options)
        local message, code = failure.describe(problem)
        if ok then
            return
        elseif code ~= 'denied' or options.mode == 'native' then
            error(problem, 0)
        end
        recording.fallback = message
    end
    recording:start(require('ljprof.in_process.engine'), options)
end

local function start_memory(recording, options)
    recording:start(require('ljprof.memprof.engine'), options)
end

local function start_heap(recording, options)
    recording:start(require('ljprof.heap.engine'), options)
end

local STARTERS = { cpu = start_cpu, native = start_cpu, memory = start_memory, heap = start_heap }

-- Some recordings end by themselves, and their time is only a limit.
local function default_seconds(mode, options)
    return mode == 'heap' and 3600 or mode == 'memory' and not options.collect and 300 or 30
end

local function check_place(system)
    local ngx = rawget(_G, 'ngx')
    if not system.is_supported then
        refuse('unavailable', 'the agent runs on Linux, macOS and FreeBSD')
    elseif type(ngx) == 'table' and ngx.get_phase and ngx.get_phase() == 'init' then
        refuse('unavailable', "init_by_lua runs in nginx's master, which serves nothing; start in init_worker_by_lua")
    end
end

local engines = {}

-- Without a `path`, the data waits for the engine's read(), and close() must follow.
function engines.open(system, options)
    local mode, path = options.mode or 'cpu', options.path
    check_place(system)
    if not STARTERS[mode] then
        refuse('bad-option', "mode must be 'cpu', 'native', 'memory' or 'heap'")
    elseif mode == 'native' and options.in_process then
        refuse('bad-option', 'native frames cannot be sampled in the process')
    elseif path and options.every then
        refuse('bad-option', 'only `ljprof watch` can record in windows')
    elseif path and system.exists(path) then
        refuse('bad-option', '%s exists, and will not be overwritten', path)
    end
    local until_stall = options.until_stall and math.ceil(math.min(number_option(options, 'until_stall'), 60000))
    if STARTERS[mode] ~= start_cpu and (until_stall or options.wall) then
        refuse('bad-option', 'a %s recording has neither waits nor stalls', mode)
    elseif until_stall and not system.fiber then
        refuse('unavailable', 'only Tarantool has an event loop whose stalls can be seen')
    end
    local recording = Recording.new(system, {
        until_stall = until_stall,
        path = path,
        seconds = number_option(options, 'seconds', until_stall and 2 ^ 32 or default_seconds(mode, options)),
        interval = math.min(math.ceil(number_option(options, 'interval', 10)), 60000),
        max_size = number_option(options, 'max_size', 512 * 1024 * 1024),
        every = options.every and number_option(options, 'every'),
    })

    -- A sleeping fiber would keep a script from ending. A process that has called box.cfg() never ends by itself.
    recording.is_watched = system.fiber and (not path or facts.is_configured())
    local ok, problem = pcall(function()
        STARTERS[mode](recording, options)
        return recording.is_watched and system.fiber.new(recording.watch, recording)
    end)
    if not ok then
        if recording.engine then
            recording:close()
        end
        error(problem, 0)
    end
    return recording
end

return engines
