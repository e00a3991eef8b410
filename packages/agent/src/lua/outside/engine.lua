-- Has a second process take the samples. All that runs here starts it, stops it, and passes its data on.

local jit = require('jit')
local facts = require('ljprof.facts')
local file_lock = require('ljprof.outside.file_lock')
local loader = require('ljprof.loader')
local output = require('ljprof.output')
local refuse = require('ljprof.failure').refuse

local START_MILLISECONDS, STOP_MILLISECONDS = 10000, 4000
-- The sampler's script goes through a file.
local LEAST_FILE_LIMIT = 1024 * 1024

local function check_possible(system)
    if jit.os ~= 'Linux' or jit.arch ~= 'x64' then
        refuse('denied', 'the sampler runs only on Linux on x86-64, and this is %s on %s', jit.os, jit.arch)
    elseif not system.fiber and not (system.read_link('/proc/self/exe') or ''):find('/luajit[^/]*$') then
        refuse('denied', 'this program cannot run the sampler; `ljprof record --pid %d` can', system.process_id())
    elseif system.largest_file() < LEAST_FILE_LIMIT then
        refuse('denied', 'the server runs under a `ulimit -f` of less than 1 MiB')
    end
end

local function script_of(recording, options)
    local fields, path = {}, recording.path
    for name, value in pairs({
        pid = recording.system.process_id(),
        seconds = math.min(recording.seconds, 2 ^ 40),
        interval = recording.interval,
        max_size = math.min(recording.max_size, path and output.size_limit(recording) or 2 ^ 50),
        sources = options.sources ~= false,
        full_source = options.full_source == true,
        wall = options.wall == true,
        stacks = options.stacks == true,
        own_fiber = options.own_fiber,
        until_stall = recording.until_stall,
        has_client = not path,
        every = recording.every,
        is_emptied = recording.every ~= nil,
        server = facts.version,
        instance = facts.instance(),
    }) do
        table.insert(fields, name .. ' = ' .. (type(value) == 'string' and ('%q'):format(value) or tostring(value)))
    end
    return loader.script('sampler.main', '{' .. table.concat(fields, ', ') .. '}')
end

local function wait_until_ready(system, sampler)
    for _ = 1, START_MILLISECONDS / 5 do
        local is_running = sampler.is_running()
        if sampler.words:find('ready %d+\n') then
            return
        elseif not is_running then
            break
        end
        system.sleep(5, true)
    end
    local reason = sampler.words:match('denied ([^\n]*)')
    refuse(
        'denied',
        '%s',
        reason or 'the sampler did not start: ' .. (sampler.words:match('[^\n]+') or 'it was killed')
    )
end

local function start_sampler(recording, options, fd)
    local system, child = recording.system, require('ljprof.outside.child')
    local script = script_of(recording, options)
    -- Loading the agent and starting a process each take a millisecond, and the service runs in between.
    system.sleep(0, true)
    local ok, sampler = pcall(child.start, system, script, fd)
    if not ok then
        refuse('denied', 'the server could not start the sampler: %s', (tostring(sampler):gsub('^ljprof/.-: ', '')))
    end
    recording:on_stop(require('ljprof.outside.tracers')(system, child.name_tracer, sampler.pid))
    recording:on_stop(sampler.close)
    sampler.send('go\n')
    wait_until_ready(system, sampler)
    recording:reset_clocks()
    return sampler
end

return function(recording, options)
    local system = recording.system
    check_possible(system)
    local child, fd, offset = require('ljprof.outside.child'), recording.path and output.create(recording), 0
    if not fd then
        local ok, result = pcall(child.memory_file, system, 'ljprof-' .. (options.token or ''))
        fd = ok and result or refuse('denied', 'the server could not make a file in memory')
        recording:on_close(function()
            system.close(fd)
        end)
    end
    local sampler, stopped_at = start_sampler(recording, options, fd), nil

    -- The sampler keeps the limits too, so that they hold while the server is stuck.
    local engine = { name = 'sampler', check_milliseconds = 100 }

    function engine.size()
        return system.size_of(fd)
    end

    -- A piece stays until the next is asked for: if the server sticks while it sends it, the client reads it from here.
    function engine.read(most)
        child.discard(fd, offset)
        local length = math.min(most, engine.size() - offset)
        local piece = length > 0 and assert(system.read_at(fd, offset, length)) or ''
        offset = offset + #piece
        return piece
    end

    -- A file's length counts for `ulimit -f` and for `max_size`, though what was read has been freed.
    function engine.rewind()
        file_lock.if_free(fd, function()
            offset = offset == engine.size() and child.empty(fd) and 0 or offset
        end)
    end

    function engine.offset()
        return offset
    end

    function engine.check()
        if sampler.is_running() then
            return nil
        end
        local reason, complaint = sampler.words:match('done (%a+)\n'), sampler.words:match('ready %d+\n([^\n]+)')
        return reason or complaint and error('the sampler failed: ' .. complaint, 0) or 'killed'
    end

    function engine.finish()
        if not stopped_at then
            stopped_at = system.milliseconds('steady')
            sampler.send('stop\n')
        end
        return not sampler.is_running() or system.milliseconds('steady') > stopped_at + STOP_MILLISECONDS
    end

    function engine.status()
        return { pid = system.process_id(), descriptor = fd }
    end

    return engine
end
