-- Chooses the cores on which the sampler runs.

local bit, ffi = require('bit'), require('ffi')
local linux = require('ljprof.sampler.linux')
local own_process = require('ljprof.sampler.own_process')
local system = require('ljprof.system')

local C = linux.C

local SYS_SCHED_SETAFFINITY, SYS_SCHED_GETAFFINITY, MASK_BYTES = 203, 204, 128

-- A server of short requests wants these within microseconds, for its main thread and for that of the network.
local SPARE_CORES = 2
local USUAL_SLICE, SHORTEST_SLICE = own_process.USUAL_SLICE, own_process.SHORTEST_SLICE

return function(run, bursts)
    local wakes_at_once, has_joined = own_process.set_slice(USUAL_SLICE), false
    local allowed, mask = ffi.new('uint8_t[?]', MASK_BYTES), ffi.new('uint8_t[?]', MASK_BYTES)
    C.sampler_syscall(SYS_SCHED_GETAFFINITY, 0, ffi.cast('void *', MASK_BYTES), allowed, 0)
    local placement, load, avoided, core_count = {}, system.open_to_read('/proc/loadavg'), nil, 0
    for core = 0, 8 * MASK_BYTES - 1 do
        core_count = core_count + math.floor(allowed[core / 8] / 2 ^ (core % 8)) % 2
    end

    -- If the mask has no core that is allowed, this fails and changes nothing.
    local function move()
        C.sampler_syscall(SYS_SCHED_SETAFFINITY, 0, ffi.cast('void *', MASK_BYTES), mask, 0)
    end

    -- The cores that the sampler had to choose from at its last approach, less the threads that wanted one. It is one
    -- of them.
    local spare_cores = core_count

    -- On the thread's own core the sampler would take its time.
    function placement.avoid(core)
        if core ~= avoided and core < 8 * MASK_BYTES then
            ffi.copy(mask, allowed, MASK_BYTES)
            mask[core / 8] = bit.band(mask[core / 8], bit.bnot(2 ^ (core % 8)))
            move()
            avoided = core
        end
    end

    -- Whether all of the sampler's work holds up the server's requests.
    function placement.is_in_the_way()
        return bursts.are_short and spare_cores < SPARE_CORES
    end

    -- On a crowded machine the sampler would displace the thread's clients, and their requests cease. And only
    -- Tarantool may be stopped while it sleeps.
    local function needs_its_core()
        return bursts.are_many and (not run.target.fibers or spare_cores < 0 or placement.is_in_the_way())
    end

    -- Goes where the thread is best seen from. Waking on its own core freezes whatever work it does, however short.
    function placement.approach(core)
        spare_cores = core_count - tonumber(bursts.are_many and load and linux.reread(load):match('(%d+)/') or 0)
        local joins = wakes_at_once and core < 8 * MASK_BYTES and needs_its_core() or false
        if joins ~= has_joined then
            own_process.set_slice(joins and SHORTEST_SLICE or USUAL_SLICE)
            has_joined = joins
        end
        if joins then
            ffi.fill(mask, MASK_BYTES)
            mask[core / 8] = bit.band(allowed[core / 8], 2 ^ (core % 8))
            move()
            avoided = nil
        else
            placement.avoid(core)
        end
    end

    return placement
end
