-- Finds the trace that an address of machine code belongs to.

local linux = require('ljprof.sampler.linux')

local MOST_TRACES, MOST_CODE_BYTES = 65536, 1024 * 1024
-- Listing all traces may take this share of the sampler's time.
local SCAN_SHARE = 0.02

return function(memory, layout, objects)
    local u16, u32, u64, R = memory.u16, memory.u32, memory.u64, layout.trace
    local starts, scan_due = {}, 0

    -- A trace that has been freed may hold anything, so the sizes that its readers rely on are checked here.
    local function holding(array, number, ip)
        local trace = objects.reference(array + number * layout.reference)
        if
            objects.is(trace, objects.TRACE)
            and u16(trace + R.number) == number
            and u16(trace + R.snapshot_count) > 0
        then
            local offset, size = ip - u64(trace + R.code), u32(trace + R.code_size)
            return offset >= 0 and offset < size and size <= MOST_CODE_BYTES and trace or nil
        end
    end

    local function by_known_start(array, ip)
        local best
        for number, start in pairs(starts) do
            best = start <= ip and (not best or start > starts[best]) and number or best
        end
        return best and holding(array, best, ip)
    end

    -- The VM's state is the number of the running trace, but not in the collector. There it takes a list of them all.
    return function(global, state, ip)
        local array = u64(global + layout.global.traces)
        local trace = state > 0 and holding(array, state, ip) or by_known_start(array, ip)
        if trace or linux.now() < scan_due then
            return trace
        end
        local scan_start = linux.now()
        starts = {}
        for number = 1, math.min(u32(global + layout.global.traces + 12), MOST_TRACES) - 1 do
            local each = objects.reference(array + number * layout.reference)
            starts[number] = each ~= 0 and memory.uncached_u64(each + R.code) or nil
        end
        scan_due = scan_start + (linux.now() - scan_start) / SCAN_SHARE
        return by_known_start(array, ip)
    end
end
