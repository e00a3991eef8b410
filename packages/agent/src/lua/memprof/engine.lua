-- Records allocations with memprof.

local ffi, jit = require('ffi'), require('jit')
local create_output = require('ljprof.output').create
local disk = require('ljprof.disk')
local facts = require('ljprof.facts')
local flood = require('ljprof.memprof.flood')
local new_dump_file = require('ljprof.memprof.dump_file')
local new_growth = require('ljprof.memprof.growth')
local refuse = require('ljprof.failure').refuse
local risks = require('ljprof.memprof.risks')
local scrub_dump = require('ljprof.scrub_dump')
local states = require('ljprof.memprof.state')
local timer = require('ljprof.in_process.timer')

local MIB = 1024 * 1024

-- Garbage with a finalizer is freed by its second sweep, and the first and last cycles are partial.
local CYCLES_TO_TELL_LEAKS, LEAST_MILLISECONDS = 5, 30000
local STOPS_THAT_COLLECT = { conclusive = true, time = true, request = true, exit = true }

local function start_memprof(memprof, path)
    local started, problem = memprof.start(path)
    problem = tostring(problem)
    if started then
        return
    elseif problem:find('running already') then
        refuse('busy', 'memprof is running in the server already, and is left alone; try again when it has stopped')
    elseif problem:find('misuse') or problem:find('disabled') then
        refuse('unavailable', 'this server has no memprof: it was left out of this build')
    end
    refuse('failed', 'memprof did not start: %s', problem)
end

-- A finalizer runs once in each cycle of the collector, even in code that never yields.
local function on_each_cycle(recording, step)
    getmetatable(newproxy(true)).__gc = function(sentinel)
        if not recording.reason then
            newproxy(sentinel)
            recording:attempt(step)
        end
    end
end

-- The dump holds the text of evaluated chunks, so the user's file gets a copy without it.
local function copy_to_path(recording, file, fd, options)
    local system = recording.system
    local function read()
        if recording.may_yield then
            system.sleep(0, true)
        end
        local piece = file.read(MIB / 4)
        return piece ~= '' and piece or nil
    end
    local function write(piece)
        assert(system.write(fd, piece), 'the dump could not be written whole')
    end
    if options.full_source and options.sources ~= false then
        for piece in read do
            write(piece)
        end
    else
        local outcome = scrub_dump(read, write, { no_sources = options.sources == false })
        assert(outcome == 'whole', 'the copy of the dump ends early: ' .. outcome)
    end
end

return function(recording, options)
    local system, memprof = recording.system, risks.require_memprof()
    timer.claim(recording)
    local file = new_dump_file(recording, options.token)
    disk.require_room(
        system,
        file.folder,
        risks.unchecked_bytes() + states.BUFFER_SIZE,
        (', as one cycle of the collector can write that much with a Lua heap of %d MiB'):format(facts.lua_heap() / MIB)
    )
    risks.check(options)
    local output = recording.path and create_output(recording)

    local areas = jit.os == 'Linux' and jit.arch == 'x64' and states.zeroed_areas()
    local growth, cycles, collected, is_running = new_growth(recording), 0, false, false
    local function stop_memprof()
        is_running = is_running and file.is_in_use() and memprof.stop() and false
    end
    -- The count of loads must not be cleared while memprof runs.
    local guard
    recording:on_stop(function()
        stop_memprof()
        return guard and guard.undo()
    end)
    file.hand_over(function(path)
        start_memprof(memprof, path)
        is_running = true
    end)

    local state = areas and states.find(areas)
    guard = state
        and flood.stop(state, file.size() > 0 and file.head() or ffi.string(state.out.buffer, 4), states.count_loads)
    if not guard and risks.may_flood() and not options.force then
        refuse(
            'risky',
            "memprof's state is not as ljprof knows it, so its symbol flood cannot be stopped: "
                .. 'the server would all but stand still, and write hundreds of megabytes past any limit'
        )
    end

    local engine = { name = 'memprof' }

    function engine.size()
        local is_open = is_running and state and state.state == states.PROFILING
        return file.size() + (is_open and tonumber(state.out.position - state.out.buffer) or 0)
    end

    -- The pieces would be allocations in the recording, so they wait for its end.
    function engine.read(most)
        return recording.finished and file.read(most) or ''
    end

    local function is_short_of_room()
        local size, unchecked = file.size(), risks.unchecked_bytes()
        return disk.room(system, file.folder, size) < unchecked + (output and size or 0)
            or output and disk.room(system, disk.folder_of(recording.path), 0) < size + unchecked
    end

    function engine.check()
        if not file.is_in_use() then
            return 'replaced'
        elseif is_short_of_room() then
            return 'disk'
        end
        -- A call back from C crashes a sysprof that somebody has started meanwhile, and neither suits a finalizer.
        if recording.may_yield and not timer.is_in_use() then
            growth.note()
            if guard then
                guard.tend()
            end
        end
        return not options.seconds
            and cycles >= CYCLES_TO_TELL_LEAKS
            and recording:elapsed() >= LEAST_MILLISECONDS
            and 'conclusive'
    end

    function engine.finish()
        if is_running and options.collect and STOPS_THAT_COLLECT[recording.reason] and risks.may_collect(options) then
            collected = pcall(collectgarbage) and pcall(collectgarbage)
        end
        stop_memprof()
        -- What follows takes time, so it waits for the watcher, if there is one.
        if recording.is_watched and not recording.may_yield then
            return false
        end
        growth.finish()
        if output then
            copy_to_path(recording, file, output, options)
        end
        return true
    end

    function engine.status()
        local needed = not options.seconds and CYCLES_TO_TELL_LEAKS or nil
        return {
            cycles = cycles,
            cyclesNeeded = needed,
            collected = collected,
            memory = growth.memory,
            pid = system.process_id(),
            descriptor = file.descriptor,
        }
    end

    on_each_cycle(recording, function()
        cycles = cycles + 1
        -- The watcher takes the other limits, since a finalizer cannot collect.
        if not recording.is_watched or engine.size() >= recording.max_size or is_short_of_room() then
            recording:check_without_yield()
        end
    end)
    return engine
end
