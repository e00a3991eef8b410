-- Chooses the cores on which the sampler runs, and tells how much it is in the server's way there.

local bit, ffi = require('bit'), require('ffi')
local linux = require('ljprof.sampler.linux')
local own_process = require('ljprof.sampler.own_process')
local system = require('ljprof.system')

local C = linux.C

local SYS_SCHED_SETAFFINITY, SYS_SCHED_GETAFFINITY, MASK_BYTES = 203, 204, 128

-- A server of short requests wants these within microseconds, for its main thread and for that of the network.
local SPARE_CORES = 2
-- Requests that come one after another keep the thread only about this busy.
local FULLY_BUSY = 0.5
local USUAL_SLICE, SHORTEST_SLICE = own_process.USUAL_SLICE, own_process.SHORTEST_SLICE

return function(run, bursts)
    local allowed, mask = ffi.new('uint8_t[?]', MASK_BYTES), ffi.new('uint8_t[?]', MASK_BYTES)
    C.sampler_syscall(SYS_SCHED_GETAFFINITY, 0, ffi.cast('void *', MASK_BYTES), allowed, 0)
    local placement, load, core_count = {}, system.open_to_read('/proc/loadavg'), 0
    local avoided, slice
    for core = 0, 8 * MASK_BYTES - 1 do
        core_count = core_count + math.floor(allowed[core / 8] / 2 ^ (core % 8)) % 2
    end

    placement.has_one_core = core_count == 1

    -- The cores that the sampler had to choose from at its last approach, less the threads that wanted one. It is one
    -- of them.
    local spare_cores = core_count

    -- On the thread's own core the sampler would take its time.
    function placement.avoid(core)
        if core ~= avoided and core < 8 * MASK_BYTES then
            ffi.copy(mask, allowed, MASK_BYTES)
            mask[core / 8] = bit.band(mask[core / 8], bit.bnot(2 ^ (core % 8)))
            -- If the mask has no core that is allowed, this fails and changes nothing.
            C.sampler_syscall(SYS_SCHED_SETAFFINITY, 0, ffi.cast('void *', MASK_BYTES), mask, 0)
            avoided = core
        end
    end

    -- Whether all of the sampler's work holds up the server's requests.
    local function is_in_the_way()
        return bursts.are_short and spare_cores < SPARE_CORES
    end

    -- How much of the sampler's CPU the server loses, from 0 to 1. One with time to spare soon catches up.
    function placement.burden()
        local takes_all = placement.has_one_core or run.target.fibers and is_in_the_way()
        return takes_all and math.min(1, bursts.busy / FULLY_BUSY) or 0
    end

    -- Whether the sampler, by running just before a look, would displace the thread's clients and their requests.
    function placement.is_crowded()
        return spare_cores < 0 or is_in_the_way()
    end

    -- Gets ready to look at a thread on this core.
    function placement.approach(core)
        spare_cores = core_count - tonumber(bursts.are_many and load and linux.reread(load):match('(%d+)/') or 0)
        placement.avoid(core)
        local wanted = placement.is_crowded() and SHORTEST_SLICE or USUAL_SLICE
        if wanted ~= slice then
            slice = wanted
            own_process.set_slice(slice)
        end
    end

    return placement
end
