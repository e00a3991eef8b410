-- What /proc says of a process's threads. Reading it does not disturb them.

local linux = require('ljprof.sampler.linux')
local system = require('ljprof.system')

local MILLISECONDS_PER_CLOCK_TICK, PF_EXITING = 10, 4

-- After the thread's name, `stat` has the fields from 3 on, as proc(5) numbers them. This takes 3, 9, 14, 15, 26 to 28
-- as one, 28 again, and 39.
local SKIP = '%S+ '
local STAT = ('^ (%%S) %s(%%d+) %s(%%d+) (%%d+) %s(%s(%%d+)) %s(%%d+)'):format(
    SKIP:rep(5),
    SKIP:rep(4),
    SKIP:rep(10),
    SKIP:rep(2),
    SKIP:rep(10)
)
-- A name may have parentheses of its own. It ends within this many bytes.
local STAT_HEAD_BYTES = 32
-- The first line of figures in `sched` ends within this many bytes.
local SCHED_HEAD_BYTES = 256
-- `status` lists the user's groups, and has a mask of all the cores that the kernel was built for.
local MOST_STATUS_BYTES = 65536

local function stat_of(text)
    local name_end = text:sub(1, STAT_HEAD_BYTES):match('^.*%)()')
    local state, flags, user, kernel, image, stack_top, core = text:match(STAT, name_end)
    return state
        and {
            state = state,
            is_exiting = flags % (2 * PF_EXITING) >= PF_EXITING,
            clock_ticks = user + kernel,
            image = image,
            stack_top = tonumber(stack_top),
            core = tonumber(core),
        }
end

-- Milliseconds of CPU and of waiting for a core, and how often the thread has been given a core. Some kernels keep
-- no `schedstat`, and count only CPU, in clock ticks.
local function times_of(schedstat, stat)
    local ran, waited, turns = schedstat:match('^(%d+) (%d+) (%d+)')
    if ran and turns ~= '0' then
        return ran / 1e6, waited / 1e6, tonumber(turns)
    end
    return (stat and stat.clock_ticks or 0) * MILLISECONDS_PER_CLOCK_TICK, 0, 0
end

-- In place of the main thread, that with the id `main` can be followed.
return function(pid, main)
    main = main or pid
    local tasks, threads, last_cpu = '/proc/' .. pid .. '/task/', {}, {}
    local stat, schedstat =
        system.open_to_read(tasks .. main .. '/stat'), system.open_to_read(tasks .. main .. '/schedstat')
    local status, sched =
        system.open_to_read(tasks .. main .. '/status'), system.open_to_read(tasks .. main .. '/sched')
    local last

    -- The main thread's `state` letter, `core`, `cpu`, `waited` and `turns`; nil once it has ended. The `image` changes
    -- when the process runs another program.
    function threads.main()
        last = stat_of(stat and linux.reread(stat) or '')
        if last and not last.is_exiting then
            last.cpu, last.waited, last.turns = threads.main_times()
            return last
        end
    end

    function threads.main_times()
        return times_of(schedstat and linux.reread(schedstat) or '', last)
    end

    -- Gives the function that tells for how long the main thread has since waited for a core. A late timer is no part
    -- of that. Where the kernel does not tell, it may have been for ever.
    function threads.watch_waits()
        local _, waited_before = threads.main_times()
        return function()
            local _, waited, turns = threads.main_times()
            return turns > 0 and waited - waited_before or math.huge
        end
    end

    -- How often the main thread has left its core to wait, and how often it has been taken off.
    function threads.main_switches()
        local text = status and linux.reread(status, MOST_STATUS_BYTES) or ''
        local at = text:find('\nvoluntary_ctxt_switches:', 1, true)
        local left, taken_off = text:match('(%d+)%s+%S+%s*(%d+)', at or #text + 1)
        return tonumber(left), tonumber(taken_off)
    end

    -- The scheduler's clock when the main thread last got or left its core, if the kernel tells. Two threads have the
    -- same if one has taken the other's place.
    function threads.main_switched_at()
        return sched and linux.reread(sched, SCHED_HEAD_BYTES):match('\nse%.exec_start%s*:%s*(%S+)\n')
    end

    -- For a main thread that waits in the kernel: the number of its system call, or -1, and the registers that show.
    function threads.main_call()
        local call, sp, ip = linux.read_file(tasks .. main .. '/syscall'):match('^(%-?%d+).* (0x%x+) (0x%x+)%s*$')
        return tonumber(call), call and { sp = tonumber(sp), ip = tonumber(ip) }
    end

    -- The milliseconds of CPU that the other threads have used since the last call, by their names.
    function threads.others()
        local used, cpu_now = {}, {}
        for _, id in ipairs(linux.numbers_in(tasks)) do
            local text = id ~= pid and linux.read_file(tasks .. id .. '/stat') or ''
            local name = text:match('%((.*)%)')
            if name then
                cpu_now[id] = times_of(linux.read_file(tasks .. id .. '/schedstat'), stat_of(text))
                used[name] = (used[name] or 0) + math.max(0, cpu_now[id] - (last_cpu[id] or 0))
            end
        end
        last_cpu = cpu_now
        return used
    end

    return threads
end
