-- Takes a snapshot of the Lua heap in short slices, between which the program goes on.

local coroutines = require('ljprof.heap.coroutines')
local facts = require('ljprof.facts')
local gc_state = require('ljprof.gc_state')
local refuse = require('ljprof.failure').refuse

-- After a slice, the walk rests for longer than it has run. That leaves room for the delivery within half the thread.
local SLICE_MILLISECONDS, REST_PER_SLICE = 2, 1.4
-- More than it takes to start or to end a recording.
local START_OR_END_BYTES = 32 * 1024
-- While a walk runs, the registry has this key. Two at once would take the whole thread.
local RUNNING = 'ljprof: a walk of the heap'

local function open_output(recording)
    local lua_heap = facts.lua_heap()
    local output = require('ljprof.heap.stream').new(lua_heap, not recording.path and box.session.type() == 'binary')
    output.fact('server', facts.version)
    output.fact('instance', facts.instance())
    output.fact('startTime', recording.start_time)
    output.fact('luaHeap', lua_heap)
    output.fact('resident', facts.resident(recording.system))
    output.fact('arenas', facts.arenas())
    return output
end

-- Runs `work(sleep)` beside the program, and gives the `sleep` with which to wait for it. Plain LuaJIT has nothing to
-- run meanwhile, so there it is done at once.
local function run_beside(system, work)
    local ngx = rawget(_G, 'ngx')
    if system.fiber then
        system.fiber.new(work, system.fiber.sleep):name('ljprof')
        return system.fiber.sleep
    elseif type(ngx) == 'table' and ngx.timer then
        assert(ngx.timer.at(0, function()
            work(ngx.sleep)
        end))
        return ngx.sleep
    end
    work()
end

return function(recording, options)
    local system, registry, engine = recording.system, debug.getregistry(), { name = 'heap' }
    if registry[RUNNING] then
        refuse('busy', 'another snapshot of the heap is being taken')
    end
    local collector, output, sink = gc_state.of(coroutines.create(run_beside)), nil, nil
    -- Modules take memory too, so most are required only where that is exempt.
    collector.exempt(function()
        if not require('ljprof.heap.layout').learn() then
            refuse('unavailable', 'the objects of this LuaJIT are not laid out as the agent knows them')
        end
        local delivery = require('ljprof.heap.delivery')
        output = open_output(recording)
        sink = (recording.path and delivery.to_file or delivery.to_client)(recording, output, collector)
    end, true)
    collector.postpone(START_OR_END_BYTES)
    -- A console serves all of a client's requests on one thread.
    local own = { recording, engine, sink.carrier, sink.carrier and coroutines.running() }
    local walk, outcome, objects, busy, longest = nil, nil, 0, 0, 0

    local function conclude(reason)
        if not outcome then
            outcome, registry[RUNNING] = reason, nil
            collector.postpone(START_OR_END_BYTES)
            if walk then
                recording:attempt(walk.close)
            end
            walk = nil
            output.fact('duration', recording:elapsed())
            output.fact('busyMicroseconds', 1e3 * busy)
            output.fact('longestSliceMicroseconds', 1e3 * longest)
            output.fact('stoppedBy', reason)
            output.finish()
            sink.flush()
        end
    end

    engine.size = output.size

    local function run_slice()
        local cpu = system.milliseconds('thread')
        -- Loading the walk takes a slice of its own.
        local is_done = walk and walk.step(SLICE_MILLISECONDS)
        walk = walk or require('ljprof.heap.walk')(system, options, output, own, collector)
        sink.flush()
        cpu = system.milliseconds('thread') - cpu
        objects, busy, longest = walk.objects(), busy + cpu, math.max(longest, cpu)
        return is_done and 'done'
            or sink.trouble
            or engine.size() >= recording.max_size and 'size'
            or recording:elapsed() >= recording.seconds * 1e3 and 'time'
    end

    local function work(sleep)
        local began = system.milliseconds('steady')
        while not outcome do
            -- A timer counts from when the event loop last turned, so one sleep may be too short.
            local now = system.milliseconds('steady')
            local rested = now + math.max(1, REST_PER_SLICE * (now - began))
            while sleep and now < rested do
                sleep(math.max(1, rested - now) / 1e3)
                now = system.milliseconds('steady')
            end
            began = now
            local reason = not outcome and output.length < output.piece and collector.exempt(run_slice, not walk)
            if reason then
                conclude(reason)
            end
        end
    end

    registry[RUNNING] = true
    recording:on_stop(function()
        conclude('failed')
    end)
    local sleep = run_beside(system, function(...)
        if not recording:attempt(work, ...) then
            conclude('failed')
        end
        -- Where no fiber watches the recording, nothing else would close its file.
        return recording.engine and not recording.is_watched and recording:check()
    end)

    engine.read = sink.read

    function engine.check()
        return outcome
    end

    function engine.status()
        return { objects = objects }
    end

    -- A program that stops its own snapshot wants the whole of it, so that waits wherever it may.
    function engine.finish()
        local waits = recording.path and recording.reason == 'request' and recording.may_yield
        while waits and not outcome do
            waits = pcall(sleep, SLICE_MILLISECONDS / 1e3)
        end
        conclude(recording.reason)
        return true
    end

    return engine
end
