local Recording = require('ljprof.recording')
local engines = require('ljprof.engines')
local support = require('support')

local equal = support.equal

-- A recording of 10 s and 1,000 bytes, whose engine notes what is done to it.
local function start(path)
    local system, steps = support.fake_system(), {}
    local engine = { bytes = 0 }
    local function note(step)
        return function()
            table.insert(steps, step)
            return true
        end
    end
    function engine.size()
        return engine.bytes
    end
    function engine.check()
        return engine.trouble
    end
    engine.finish = note('finish')
    local recording = Recording.new(system, { path = path, seconds = 10, interval = 10, max_size = 1000 })
    recording:start(function()
        recording:on_stop(note('first undone'))
        recording:on_stop(error)
        recording:on_stop(note('second undone'))
        recording:on_close(note('closed'))
        return engine
    end)
    return recording, system, engine, function()
        return table.concat(steps, ', ')
    end
end

local tests = {}

tests['stops at its time, and keeps that duration'] = function()
    local recording, system = start()
    system.now = 9999
    recording:check()
    equal(recording.reason, nil)
    system.now = 10000
    recording:check()
    system.now = 20000
    equal(recording.reason, 'time')
    equal(recording:elapsed(), 10000)
end

tests['stops at its size'] = function()
    local recording, _, engine = start()
    engine.bytes = 1000
    recording:check()
    equal(recording.reason, 'size')
end

tests['keeps the first reason to stop'] = function()
    local recording, _, engine = start()
    engine.trouble = 'disk'
    recording:check()
    recording:close()
    equal(recording.reason, 'disk')
end

tests['stops the profiler, then undoes the rest in reverse, and closes only when asked'] = function()
    local recording, _, _, steps = start()
    recording:stop('request')
    recording:stop('request')
    equal(steps(), 'finish, second undone, first undone')
    recording:close()
    equal(steps(), 'finish, second undone, first undone, closed')
end

tests['closes by itself when it writes a file'] = function()
    local recording, _, _, steps = start('cpu.samples')
    recording:stop('time')
    equal(steps(), 'finish, second undone, first undone, closed')
end

tests['undoes nothing until the engine has finished'] = function()
    local recording, system, engine, steps = start()
    function engine.finish()
        return system.now >= 50
    end
    recording:stop('request')
    equal(steps(), '')
    recording:wait_for_finish()
    equal(steps(), 'second undone, first undone')
    equal(system.now, 50)
end

tests['counts errors, keeps the first, and still cleans up'] = function()
    local recording, _, engine, steps = start()
    function engine.check()
        error('first', 0)
    end
    function engine.finish()
        error('second', 0)
    end
    recording:check()
    equal(recording.reason .. ' ' .. recording.errors .. ' ' .. recording.first_error, 'failed 2 first')
    equal(steps(), 'second undone, first undone')
end

tests['leaves no file if the engine does not start'] = function()
    local system = support.fake_system()
    local recording = Recording.new(system, { path = '/data/cpu.samples' })
    local code = support.refusal(recording.start, recording, function()
        require('ljprof.output').create(recording)
        require('ljprof.failure').refuse('busy', 'no')
    end)
    equal(code, 'busy')
    equal(next(system.files) or next(system.open), nil)
end

tests['refuses a disk that is nearly full, and says how much it needs'] = function()
    local system = support.fake_system()
    system.free = 100 * support.MIB
    local code, message = support.refusal(engines.open, system, { path = '/data/cpu.samples', in_process = true })
    equal(code, 'disk')
    support.matches(message, 'only 100 MiB are free in /data .* needs 136 MiB')
end

tests['refuses wrong options, and a file that exists'] = function()
    local system = support.fake_system()
    system.create('old')
    for _, options in ipairs({ { mode = 'gpu' }, { seconds = 0 }, { interval = 0 / 0 }, { path = 'old' } }) do
        equal(support.refusal(engines.open, system, options), 'bad-option')
    end
end

tests["refuses to start in nginx's master"] = function()
    rawset(_G, 'ngx', {
        get_phase = function()
            return 'init'
        end,
    })
    support.matches(select(2, support.refusal(engines.open, support.fake_system(), {})), 'init_worker_by_lua')
end

tests['stops when the client does not fetch the samples'] = function()
    local sink = require('ljprof.output').sink({})
    for _ = 1, 8 do
        sink.write(('x'):rep(support.MIB))
    end
    equal(#sink.read(1), support.MIB)
    sink.write('y')
    equal(sink.trouble, nil)
    sink.write(('x'):rep(support.MIB))
    equal(sink.trouble, 'backlog')
end

tests['names a sampler as the tracer, both of two by their parent, and at last nobody'] = function()
    local allow, system, named = require('ljprof.outside.tracers'), support.fake_system(), {}
    local function name(pid)
        table.insert(named, pid)
    end
    local undo_first, undo_second = allow(system, name, 201), allow(system, name, 202)
    undo_first()
    undo_second()
    equal(table.concat(named, ' '), '201 100 202 0')
    equal(debug.getregistry()['ljprof.tracers'], nil)
end

return tests
