-- What /proc says of a process's threads. Reading it does not disturb them.

local linux = require('ljprof.sampler.linux')
local system = require('ljprof.system')

local MILLISECONDS_PER_CLOCK_TICK, PF_EXITING = 10, 4

-- The fields of `stat` that follow the thread's name, by their numbers in proc(5).
local function stat_fields(text)
    local fields, number = {}, 2
    for field in (text:match('^.*%) (.*)') or ''):gmatch('%S+') do
        number = number + 1
        fields[number] = field
    end
    return fields
end

-- Milliseconds of CPU and of waiting for a core, and how often the thread has been given a core. Some kernels keep
-- no `schedstat`, and count only CPU, in clock ticks.
local function times_of(schedstat, fields)
    local ran, waited, turns = schedstat:match('^(%d+) (%d+) (%d+)')
    if ran and turns ~= '0' then
        return ran / 1e6, waited / 1e6, tonumber(turns)
    end
    return ((fields[14] or 0) + (fields[15] or 0)) * MILLISECONDS_PER_CLOCK_TICK, 0, 0
end

return function(pid)
    local tasks, threads, last_cpu = '/proc/' .. pid .. '/task/', {}, {}
    local stat, schedstat =
        system.open_to_read(tasks .. pid .. '/stat'), system.open_to_read(tasks .. pid .. '/schedstat')
    local status, sched = system.open_to_read(tasks .. pid .. '/status'), system.open_to_read(tasks .. pid .. '/sched')
    local fields

    -- The main thread's `state` letter, `core`, `cpu`, `waited` and `turns`; nil once it has ended. The `image` changes
    -- when the process runs another program.
    function threads.main()
        fields = stat_fields(stat and linux.reread(stat) or '')
        if not fields[39] or fields[9] % (2 * PF_EXITING) >= PF_EXITING then
            return nil
        end
        local cpu, waited, turns = threads.main_times()
        return {
            state = fields[3],
            core = tonumber(fields[39]),
            cpu = cpu,
            waited = waited,
            turns = turns,
            stack_top = tonumber(fields[28]),
            image = fields[26] .. ' ' .. fields[27] .. ' ' .. fields[28],
        }
    end

    function threads.main_times()
        return times_of(schedstat and linux.reread(schedstat) or '', fields)
    end

    -- How often the main thread has left its core to wait, and how often it has been taken off.
    function threads.main_switches()
        local text = status and linux.reread(status) or ''
        local left, taken_off = text:match('voluntary_ctxt_switches:%s*(%d+)%s+%S+%s*(%d+)', math.max(1, #text - 100))
        return tonumber(left), tonumber(taken_off)
    end

    -- The scheduler's clock when the main thread last got or left its core, if the kernel tells. Two threads have the
    -- same if one has taken the other's place.
    function threads.main_switched_at()
        return sched and linux.reread(sched):match('\nse%.exec_start%s*:%s*(%S+)')
    end

    -- For a main thread that waits in the kernel: the number of its system call, or -1, and the registers that show.
    function threads.main_call()
        local call, sp, ip = linux.read_file(tasks .. pid .. '/syscall'):match('^(%-?%d+).* (0x%x+) (0x%x+)%s*$')
        return tonumber(call), call and { sp = tonumber(sp), ip = tonumber(ip) }
    end

    -- The milliseconds of CPU that the other threads have used since the last call, by their names.
    function threads.others()
        local used, cpu_now = {}, {}
        for _, id in ipairs(linux.numbers_in(tasks)) do
            local text = id ~= pid and linux.read_file(tasks .. id .. '/stat') or ''
            local name = text:match('%((.*)%)')
            if name then
                cpu_now[id] = times_of(linux.read_file(tasks .. id .. '/schedstat'), stat_fields(text))
                used[name] = (used[name] or 0) + math.max(0, cpu_now[id] - (last_cpu[id] or 0))
            end
        end
        last_cpu = cpu_now
        return used
    end

    return threads
end
