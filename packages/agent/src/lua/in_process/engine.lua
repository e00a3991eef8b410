-- Samples with jit.profile, which reports a tick later, on whichever Lua stack runs next. A tick is given to
-- that stack only where it is known to belong there.

local Samples = require('ljprof.samples')
local Stalls = require('ljprof.stalls')
local facts = require('ljprof.facts')
local new_collector_judge = require('ljprof.in_process.collector')
local new_compiled_calls = require('ljprof.in_process.compiled_calls')
local new_instruction_reader = require('ljprof.in_process.instruction')
local new_lateness = require('ljprof.in_process.lateness')
local new_stack_reader = require('ljprof.in_process.stacks')
local output = require('ljprof.output')
local owner_of = require('ljprof.in_process.owner')
local refuse = require('ljprof.failure').refuse
local source_of = require('ljprof.sources')
local timer = require('ljprof.in_process.timer')

local MARKERS = setmetatable({ N = '[compiled code]' }, { __index = Samples.STATE_MARKERS })

-- This many intervals of CPU with no tick at all mean that the timer is lost, as it is in a child of fork().
local SILENT_INTERVALS = 50
local MOST_TICKS_OF_STEP = 2

return function(recording, options)
    local system, fiber = recording.system, recording.system.fiber
    timer.claim(recording, options.gives_way)
    if (options.wall or options.stacks or recording.until_stall) and not recording.is_watched then
        local why = recording.fallback and recording.fallback .. '; and ' or ''
        refuse('unavailable', '%sin the process, waits and stalls can be seen only in a Tarantool server', why)
    end
    local sink = output.sink(recording)
    local samples = Samples.new(sink.write, options)
    local stack_of, compiled_calls = new_stack_reader(samples), new_compiled_calls()
    local knows_instructions, last_instruction = pcall(new_instruction_reader)
    local judge_collector, is_in_debt = new_collector_judge(knows_instructions)
    local last_thread, last_process = system.milliseconds('thread'), system.milliseconds('process')
    local last_turn, has_ticked

    -- Without an argument this is of the running fiber. The scheduler's, which runs triggers, has no `fiber.self()`.
    local switches = fiber and fiber.self().csw

    -- Whether this fiber has run all along since the last tick. The loop's clock moves when the loop turns.
    local function has_run_all_along()
        local previous = last_turn
        last_turn = fiber and ('%d %.9f %d'):format(fiber.id(), fiber.clock(), switches and switches() or 0)
        return previous == last_turn
    end
    has_run_all_along()

    local function prepend(frames, record, name)
        if name then
            table.insert(frames, 1, samples:named_frame(record, name))
        end
    end

    local function sample(thread, ticks, state, has_debt)
        local thread_cpu, process_cpu = system.milliseconds('thread'), system.milliseconds('process')
        local is_same_fiber = has_run_all_along()
        local last = knows_instructions and last_instruction(thread, state)
        -- Ticks that come together have the state of the first. In compiled code, that may be one short step.
        if ticks > MOST_TICKS_OF_STEP and (state == 'G' or state == 'J') and last and not last.has_run then
            state = 'N'
        end
        local label, step_line, builtin = judge_collector(last, ticks, state, is_same_fiber, has_debt)
        -- Compiled code that has called C goes on by itself afterwards, perhaps to other calls.
        local reported_as = state == 'C' and is_same_fiber and last and last.follows_trace and 'N' or state
        -- Only such a tick can have a stack, and its fiber has already held the thread for longer than this takes.
        compiled_calls.read_more(is_same_fiber and (reported_as == 'N' or state == 'G') and ticks or 0)
        local level, line = owner_of(thread, reported_as, is_same_fiber, step_line, compiled_calls.may_be_called)
        local frames = level and state ~= timer.HELD and stack_of(thread, level, line) or {}
        local is_known, own = #frames > 0, thread_cpu - last_thread
        frames[1] = frames[1] or samples:named_frame('marker', '[unattributed]')
        prepend(frames, 'builtin', is_known and builtin)
        prepend(frames, 'marker', MARKERS[reported_as])
        prepend(frames, 'marker', label)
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

    -- A tick may interrupt the agent's own fibers while they write. It then waits, since no line may come between.
    local is_writing, waiting_ticks = false, 0
    local function write_undisturbed(work)
        is_writing = true
        recording:attempt(work)
        is_writing = false
    end

    local function write_jit_status()
        samples:line('jit %s', jit.status() and 'on' or 'off')
    end

    local function cut_if_due()
        if samples:is_cut_due(recording:elapsed()) then
            samples:errors(recording)
            recording.errors, recording.first_error = 0, nil
            samples:cut(recording:elapsed(), system.milliseconds('real'))
            write_jit_status()
        end
    end

    samples:begin({
        engine = 'jit.profile',
        start_time = recording.start_time,
        interval = recording.interval,
        server = facts.version,
        instance = facts.instance(),
        fallback = recording.fallback,
        waiting = options.wall and 'sampled' or nil,
    })
    write_jit_status()
    local stalls = Stalls.new(samples, recording.until_stall)
    local note_turn = recording.is_watched and new_lateness(recording, samples, stalls)
    local function follow_loop()
        timer.unblock()
        note_turn()
        stalls:forget_old(recording:elapsed())
        cut_if_due()
    end

    local has_ticks, stop = timer.start(recording.interval, function(thread, ticks, state)
        if is_writing then
            waiting_ticks = waiting_ticks + ticks
        elseif recording.engine and (not recording.reason or state == timer.HELD) then
            local has_debt = is_in_debt()
            recording:attempt(cut_if_due)
            recording:attempt(sample, thread, ticks + waiting_ticks, state, has_debt)
            waiting_ticks = 0
            if not recording.is_watched then
                recording:check_without_yield()
            end
        end
    end)

    local has_census_ended = (options.wall or options.stacks)
        and require('ljprof.in_process.waiting')(recording, samples, options, function(is_working)
            -- The ticks that fall in the census are not the service's.
            is_writing, waiting_ticks = is_working, 0
        end)

    -- The watcher wakes often, to take the ticks that fall while no Lua runs before the service's code does.
    local engine = { name = 'jit.profile', read = sink.read, check_milliseconds = 3 }

    function engine.size()
        return recording.every and sink.waiting or sink.size
    end

    function engine.check()
        write_undisturbed(recording.is_watched and follow_loop or cut_if_due)
        return not has_ticks() and 'replaced' or sink.trouble or stalls:reason_to_stop(recording:elapsed())
    end

    function engine.finish()
        if has_census_ended and not has_census_ended() then
            return false
        end
        stop()
        stalls:release()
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
