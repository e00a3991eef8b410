-- Chooses the cores on which the sampler runs.

local bit, ffi = require('bit'), require('ffi')
local linux = require('ljprof.sampler.linux')
local system = require('ljprof.system')

local C = linux.C

local SYS_SCHED_SETAFFINITY, SYS_SCHED_GETAFFINITY, MASK_BYTES = 203, 204, 128

-- `wakes_at_once` says that the kernel lets the sampler take a busy core as soon as it wakes.
return function(wakes_at_once)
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

    -- The cores that the sampler has to choose from, less the threads that want one. It is one of them.
    function placement.spare_cores()
        return core_count - tonumber(load and linux.reread(load):match('(%d+)/') or 0)
    end

    -- On the thread's own core the sampler would take its time.
    function placement.avoid(core)
        if core ~= avoided and core < 8 * MASK_BYTES then
            ffi.copy(mask, allowed, MASK_BYTES)
            mask[core / 8] = bit.band(mask[core / 8], bit.bnot(2 ^ (core % 8)))
            move()
            avoided = core
        end
    end

    -- A sampler that wakes on the thread's own core freezes whatever work it does, however short.
    function placement.join(core)
        if wakes_at_once and core < 8 * MASK_BYTES then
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
