-- Samples with jit.profile, which reports a tick later, on whichever Lua stack runs next. A tick is given to
-- that stack only where it is known to belong there.

local Samples = require('ljprof.samples')
local facts = require('ljprof.facts')
local new_stack_reader = require('ljprof.in_process.stacks')
local output = require('ljprof.output')
local owner_of = require('ljprof.in_process.owner')
local source_of = require('ljprof.sources')
local timer = require('ljprof.in_process.timer')

local MARKERS = setmetatable({ N = '[compiled code]' }, { __index = Samples.STATE_MARKERS })

-- This many intervals of CPU with no tick at all mean that the timer is lost, as it is in a child of fork().
local SILENT_INTERVALS = 50

return function(recording, options)
    local system, fiber = recording.system, recording.system.fiber
    timer.claim(recording, options.gives_way)
    local sink = output.sink(recording)
    local samples = Samples.new(sink.write, options)
    local stack_of = new_stack_reader(samples)
    local last_thread, last_process = system.milliseconds('thread'), system.milliseconds('process')
    local last_turn, has_ticked

    -- Whether this fiber has run all along since the last tick. The loop's clock moves when the loop turns.
    local function has_run_all_along()
        local previous, self = last_turn, fiber and fiber.self()
        last_turn = fiber and ('%d %.9f %d'):format(self:id(), fiber.clock(), self.csw and self:csw() or 0)
        return previous == last_turn
    end

    local function sample(thread, ticks, state)
        local thread_cpu, process_cpu = system.milliseconds('thread'), system.milliseconds('process')
        local level, line = owner_of(thread, state, has_run_all_along())
        local frames = level and stack_of(thread, level, line) or {}
        local is_known, own = #frames > 0, thread_cpu - last_thread
        frames[1] = frames[1] or samples:named_frame('marker', '[unattributed]')
        if MARKERS[state] then
            table.insert(frames, 1, samples:named_frame('marker', MARKERS[state]))
        end
        samples:sample({
            time = recording:elapsed(),
            ticks = ticks,
            own = own,
            others = math.max(0, process_cpu - last_process - own),
            turn = fiber and math.max(0, fiber.clock() * 1e3 - recording.steady_start) or nil,
            state = (is_known or MARKERS[state]) and state or 'C',
            fiber = is_known and fiber and samples:fiber(fiber.name()) or 0,
            frames = frames,
        })
        last_thread, last_process, has_ticked = thread_cpu, process_cpu, true
    end

    -- A tick may interrupt the watcher's cut. It then waits, since no line may be written meanwhile.
    local is_cutting, waiting_ticks = false, 0
    local function cut_if_due()
        if samples:is_cut_due(recording:elapsed()) then
            is_cutting = true
            -- A tick may have made the cut since the line above.
            if samples:is_cut_due(recording:elapsed()) then
                samples:errors(recording)
                recording.errors, recording.first_error = 0, nil
                samples:cut(recording:elapsed(), system.milliseconds('real'))
            end
            is_cutting = false
        end
    end

    samples:begin({
        engine = 'jit.profile',
        start_time = recording.start_time,
        interval = recording.interval,
        server = facts.version,
        instance = facts.instance(),
        fallback = recording.fallback,
    })
    local has_ticks, stop = timer.start(recording.interval, function(thread, ticks, state)
        if is_cutting then
            waiting_ticks = waiting_ticks + ticks
        elseif recording.engine and not recording.reason then
            recording:attempt(cut_if_due)
            recording:attempt(sample, thread, ticks + waiting_ticks, state)
            waiting_ticks = 0
            if not recording.is_watched then
                recording:check_without_yield()
            end
        end
    end)

    -- The watcher wakes often, to take the ticks that fall while no Lua runs before the service's code does.
    local engine = { name = 'jit.profile', read = sink.read, check_milliseconds = 1 }

    function engine.size()
        return recording.every and sink.waiting or sink.size
    end

    function engine.check()
        cut_if_due()
        return not has_ticks() and 'replaced' or sink.trouble
    end

    function engine.finish()
        stop()
        if not has_ticked and recording.cpu_time > SILENT_INTERVALS * recording.interval then
            recording:attempt(error, 'the process used CPU, but no tick reached the interpreter', 0)
        end
        if recording.path then
            samples:excerpts(function(file)
                return source_of(system, file)
            end)
        end
        samples:finish(recording)
        return true
    end

    return engine
end
