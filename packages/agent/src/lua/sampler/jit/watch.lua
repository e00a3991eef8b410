-- Watches the compiler between looks, while the thread runs. It writes the lines
-- `jit`, `blocker`, `flush` and `traces`.

local escape = require('ljprof.escape')
local new_abort_messages = require('ljprof.sampler.jit.abort_messages')
local new_blockers = require('ljprof.sampler.jit.blockers')
local new_flushes = require('ljprof.sampler.jit.flushes')
local new_sightings = require('ljprof.sampler.jit.sightings')
local new_state = require('ljprof.sampler.jit.state')

-- A process may end at any time, so functions are explained as they get hot, and a few in each round.
local ROUND_MILLISECONDS, MOST_IN_ROUND, MOST_AT_END, LEAST_SAMPLES = 100, 2, 100, 2

local function watch_vm(pid, target, global, state, samples)
    local messages = new_abort_messages(pid, target.memory, target.layout.module)
    local look_for_flush = new_flushes(target, state, samples)
    local vm = { target = target, global = global }
    local blocker_of, is_searching, round_due, looks, looks_while_off

    local function begin_stretch()
        vm.sightings, round_due, looks, looks_while_off = new_sightings(target, global), 0, 0, 0
        blocker_of = new_blockers(target, global, state, messages, vm.sightings)
    end

    local function explain(fn)
        fn.explained_at, fn.written = fn.interpreted, fn.written or {}
        for line in pairs(vm.sightings.load(fn) and fn.lines or {}) do
            local index = vm.sightings.hottest(fn, line)
            local found = index and blocker_of(fn, index)
            local text = found
                    and ('%d %s %s %s'):format(
                        samples:lua_frame(
                            found.fn.chunk,
                            found.fn.first,
                            found.fn.last,
                            vm.sightings.line(found.fn, found.index),
                            found.fn.prototype
                        ),
                        found.is_recorded and 'recorded' or 'inferred',
                        found.cause,
                        escape(found.detail or '')
                    )
                or '0 inferred none'
            if text ~= (fn.written[line] or '0 inferred none') then
                fn.written[line] = text
                samples:line(
                    'blocker %d %s',
                    samples:lua_frame(fn.chunk, fn.first, fn.last, line, fn.prototype),
                    (text:gsub(' $', ''))
                )
            end
        end
    end

    -- The hottest functions whose samples have grown by a factor since they were last explained.
    local function explain_hottest(most, growth)
        local due = {}
        for _, fn in pairs(vm.sightings.all) do
            due[#due + 1] = fn.interpreted >= math.max(LEAST_SAMPLES, growth * (fn.explained_at or 0)) and fn or nil
        end
        table.sort(due, function(a, b)
            return a.interpreted > b.interpreted
        end)
        is_searching = is_searching or is_searching == nil and due[1] and true
        vm.sightings.begin_round()
        for rank = 1, math.min(#due, most) do
            explain(due[rank])
        end
    end

    function vm.look(time)
        target.memory.forget()
        local sees_flushes, is_on = look_for_flush(time), state.is_on()
        if is_on ~= nil then
            vm.is_off, looks, looks_while_off = not is_on, looks + 1, looks_while_off + (is_on and 0 or 1)
        end
        -- Tarantool switches the JIT off as it exits, which is not worth a word.
        local now = (2 * looks_while_off > looks and 'off' or 'on') .. (sees_flushes and ' flushes' or '')
        -- What the samples remember lasts for one stretch, so each stretch has this line.
        if looks > 0 and now ~= samples.numbers.jit and (sees_flushes or not samples.numbers.jit) then
            samples:line('jit %s', samples:remember('jit', now))
        end
        is_searching = is_searching and messages.search()
        if time >= round_due then
            round_due = time + ROUND_MILLISECONDS
            explain_hottest(MOST_IN_ROUND, 1.25)
        end
    end

    function vm.end_stretch()
        while is_searching do
            is_searching = messages.search()
        end
        target.memory.forget()
        explain_hottest(MOST_AT_END, 0)
        begin_stretch()
    end

    begin_stretch()
    return vm
end

-- `run` has the `samples`, and the `target`, which is another once the process has run a new program.
return function(pid, run)
    local watch, vm, seen = {}, nil, nil

    -- Takes note of a sample's decoded stack. Only the first VM that is seen is watched.
    function watch.add(global, stack)
        seen = seen or global and stack and { target = run.target, global = global }
        if vm and stack and global == vm.global and stack.state ~= 'N' then
            vm.sightings.add(stack, vm.is_off)
        end
    end

    -- It is now `time` since the start.
    function watch.look(time)
        if seen and seen.target ~= run.target then
            vm, seen = nil, nil
        elseif seen and not vm then
            local target = run.target
            target.memory.forget()
            local state = new_state(target.memory, target.layout, target.objects, seen.global)
            vm = state.is_known() and watch_vm(pid, target, seen.global, state, run.samples) or nil
        end
        return vm and vm.look(time)
    end

    function watch.end_stretch()
        return vm and vm.end_stretch()
    end

    return watch
end
