-- The sampler: a process that records another from outside. It runs no code there, and writes to none of its memory.
--
-- It writes samples to its standard output, and talks to its parent on descriptor 3. There it waits for the line
-- `go`, and answers `ready PID`, `denied WHY` or `failed WHY`. Anything more from the parent stops it, as does the
-- parent's end. It then says `done REASON`, and for a program that it launched `ended status N` or `ended signal N`.
--
-- The options are those of the agent's start(), and:
--
--   pid                              The process to record; or else
--   program, arguments, environment  what to launch.
--   server, instance                 The names for the samples' heading.
--   stacks                           In place of `wall`: it ends with where every fiber is at that moment.
--   own_fiber                        The id of a fiber that only serves ljprof, whose waits are left out.
--   has_client                       Each source goes out whole and at once, for the client to blank.
--   every                            The milliseconds between cuts.
--   is_emptied                       The parent empties the output as it reads, and `max_size` is for what waits there.

local Ledger = require('ljprof.sampler.ledger')
local Pace = require('ljprof.sampler.pace')
local Samples = require('ljprof.samples')
local Stalls = require('ljprof.stalls')
local Tracer = require('ljprof.sampler.tracer')
local escape = require('ljprof.escape')
local facts = require('ljprof.facts')
local failure = require('ljprof.failure')
local file_lock = require('ljprof.outside.file_lock')
local launch = require('ljprof.sampler.launch')
local linux = require('ljprof.sampler.linux')
local new_jit_watch = require('ljprof.sampler.jit.watch')
local new_looks = require('ljprof.sampler.looks')
local new_memory = require('ljprof.sampler.memory')
local new_sent_sources = require('ljprof.sampler.sent_sources')
local new_target = require('ljprof.sampler.target')
local new_threads = require('ljprof.sampler.threads')
local own_process = require('ljprof.sampler.own_process')
local permission = require('ljprof.sampler.permission')
local place_of = require('ljprof.sampler.place')
local source_of = require('ljprof.sources')
local system = require('ljprof.system')
local wall = require('ljprof.sampler.wall')

local OUTPUT, PARENT = 1, 3
local GO_MILLISECONDS, THREADS_MILLISECONDS, FIRST_LOOK_MILLISECONDS = 60000, 1000, 1000

local function say(...)
    system.write(PARENT, table.concat({ ... }, ' '):gsub('\n', ' ') .. '\n')
end

local function open_target(options)
    local own_memory = new_memory(system.process_id())
    if options.program then
        permission.check_for_child(own_memory)
        local pid = launch.start(options.program, options.arguments, options.environment)
        return pid, new_target(pid, new_memory(pid))
    end
    local memory = new_memory(options.pid)
    permission.check(options.pid, memory, own_memory)
    local target = new_target(options.pid, memory)
    target.discover()
    if not target.layout then
        failure.refuse('denied', 'it has no LuaJIT 2.1 whose layout the sampler knows')
    elseif options.wall or options.stacks then
        wall.check(target)
    end
    return options.pid, target
end

local function new_run(options, pid, target)
    local run =
        { target = target, tracer = Tracer.new(pid), threads = new_threads(pid), errors = 0, size = 0, pending = {} }
    -- A path under /proc goes with the process, so the agent's own file uses the sampler's, which are the same.
    local place = options.has_client and place_of(pid, target, options.program) or nil

    function run.attempt(work, ...)
        local ok, result = pcall(work, ...)
        if not ok then
            run.errors, run.first_error = run.errors + 1, run.first_error or failure.describe(result)
        end
        return ok, result
    end

    function run.source_of(file)
        return source_of(system, file, place)
    end

    local sent_sources = new_sent_sources(run.source_of)
    run.samples = Samples.new(function(text)
        table.insert(run.pending, text)
    end, options, options.has_client and options.sources ~= false and sent_sources.touch or nil)

    -- One write for each look, so that a sampler that is killed leaves whole lines.
    function run.flush()
        if #run.pending == 0 then
            return true
        end
        local text = table.concat(run.pending)
        run.pending, run.size = {}, run.size + #text
        if not options.is_emptied then
            return system.write(OUTPUT, text)
        end
        return file_lock.when_free(OUTPUT, function()
            run.size = system.size_of(OUTPUT) + #text
            return system.write(OUTPUT, text)
        end)
    end

    function run.write_threads()
        for name, milliseconds in pairs(run.threads.others()) do
            if milliseconds > 0 then
                run.samples:line('thread %d %s', milliseconds * 1e3, escape(name))
            end
        end
    end

    function run.write_pauses()
        if run.pace.count > 0 then
            run.samples:line('pauses %d %d %d', run.pace.count, run.pace:pause_at(0.5), run.pace:pause_at(0.99))
        end
    end

    function run.cut()
        run.attempt(run.jit.end_stretch)
        run.write_threads()
        run.write_pauses()
        run.samples:errors(run)
        sent_sources.end_stretch(run.samples)
        run.errors, run.first_error, run.pace.count, run.pace.pauses = 0, nil, 0, {}
        run.samples:cut(linux.now() - run.start, system.milliseconds('real'))
    end

    local is_same_program = not place or place.is_same_program
    run.start, run.thread = linux.now(), run.threads.main()
    run.pace = Pace.new(options.interval, run.start)
    run.ledger = Ledger.new(run.pace, run.start, run.thread and not options.program and run.thread.cpu or 0)
    run.samples:begin({
        engine = 'sampler',
        start_time = system.milliseconds('real'),
        interval = options.interval,
        server = options.server or is_same_program and facts.version or nil,
        instance = options.instance,
        waiting = options.wall and 'sampled' or nil,
    })
    run.stalls = Stalls.new(run.samples, options.until_stall)
    run.wall = (options.wall or options.stacks) and wall.new(run, options)
    run.threads.others()
    run.jit, run.looks = new_jit_watch(pid, run), new_looks(run)
    return run
end

-- Returns why it ended.
local function sample_to_the_end(run, options, pid)
    local look, deadline, threads_due =
        run.looks.take, run.start + 1e3 * options.seconds, run.start + THREADS_MILLISECONDS
    -- On a busy machine a look may see nothing, and `stacks` needs one that has.
    while
        options.stacks
        and run.last_sample == nil
        and run.thread
        and linux.now() < run.start + FIRST_LOOK_MILLISECONDS
    do
        run.attempt(look, run.thread, linux.now())
        system.sleep(1)
        run.thread = run.threads.main()
    end
    while run.flush() do
        own_process.show_progress()
        run.attempt(run.target.discover)
        local due = math.min(run.looks.next_time(linux.now()), deadline)
        if linux.receive(PARENT, due - linux.now(), 16) then
            return 'request'
        end
        -- A stop wakes the event loop, which ends the waits that are due. So the census comes before the look.
        if run.wall then
            run.attempt(run.wall.step, linux.now())
        end
        local now, last = linux.now(), run.thread
        run.stalls:forget_old(now - run.start)
        run.thread = run.threads.main()
        if not run.thread then
            return 'exit'
        elseif now >= deadline then
            return 'time'
        elseif run.stalls:reason_to_stop(now - run.start) then
            return 'stall'
        elseif run.size >= options.max_size then
            return 'size'
        elseif last and last.image ~= run.thread.image then
            run.target = new_target(pid, run.target.memory)
        else
            run.attempt(look, run.thread, now)
            run.attempt(run.jit.look, now - run.start)
        end
        if run.samples:is_cut_due(now - run.start) then
            run.cut()
        end
        if now >= threads_due then
            threads_due = now + THREADS_MILLISECONDS
            run.write_threads()
        end
    end
    return 'disk'
end

local function record(options)
    own_process.reset(options.program and launch.LAST_DESCRIPTOR or PARENT)
    if linux.receive(PARENT, GO_MILLISECONDS, 3) ~= 'go\n' then
        return
    end
    local pid, target = open_target(options)
    own_process.detach()
    math.randomseed(linux.now())
    local run = new_run(options, pid, target)
    say('ready', pid)

    run.reason = sample_to_the_end(run, options, pid)
    run.duration = math.ceil(linux.now() - run.start)
    run.attempt(run.looks.finish)
    run.stalls:release()
    if run.wall then
        run.attempt(run.wall.finish, run.start + run.duration)
    end
    run.attempt(run.jit.end_stretch)
    run.write_threads()
    if not run.target.layout and run.pace.count > 0 then
        run.attempt(error, 'the program has no LuaJIT 2.1 that the sampler knows, and its children are not followed', 0)
    end
    run.write_pauses()
    if not options.has_client then
        run.samples:excerpts(run.source_of)
    end
    run.samples:finish(run)
    run.flush()
    say('done', run.reason)
    if options.program then
        system.close(OUTPUT)
        say('ended', launch.wait(pid))
    end
end

return function(options)
    local ok, problem = pcall(record, options)
    if not ok then
        local message, code = failure.describe(problem)
        say(code == 'denied' and code or 'failed', message)
    end
    linux.C.sampler_exit(0)
end
