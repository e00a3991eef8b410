-- Copies what a sample needs. The thread waits meanwhile, so nothing here is decoded that can be later.

local IDLE_CALLS = require('ljprof.sampler.system_calls').IDLE

local MOST_STACK_BYTES, UNKNOWN_STACK_BYTES, MOST_MAIN_STACK_BYTES = 512 * 1024, 16 * 1024, 2 ^ 28

local snapshot = {}

-- The part of a snapshot that lies on one C stack, from `registers.sp` to `top`.
function snapshot.of_stack(target, registers, top, fiber)
    local memory, sp = target.memory, registers.sp
    local taken = { registers = registers, fiber = fiber, top = math.min(top, sp + MOST_STACK_BYTES) }
    taken.is_cut = taken.top < top
    if not target.layout then
        memory.preload(sp, taken.top)
    end
    taken.entries = target.layout and target.entries.copy(sp, taken.top) or {}
    if fiber then
        target.fibers.copy_name(fiber)
        -- A request's handler is above all Lua.
        local lowest = taken.entries[1] and taken.entries[#taken.entries].frame or sp
        taken.message = fiber ~= target.fibers.scheduler
                and target.requests.copy(sp, lowest, taken.top, fiber, target.layout.module)
            or nil
    end
    if taken.entries[1] then
        taken.global = target.objects.reference(taken.entries[1].thread + target.layout.thread.global)
    end
    return taken
end

-- The main thread's own stack ends at `main_top`. In Tarantool, only the scheduler runs on it.
local function is_on_main_stack(sp, main_top)
    return sp < main_top and sp > main_top - MOST_MAIN_STACK_BYTES
end

-- Whether a thread that sleeps in this system call is a Tarantool's event loop, waiting for work.
function snapshot.is_idle(target, call, registers, main_top)
    return target.fibers and IDLE_CALLS[call] and is_on_main_stack(registers.sp, main_top)
end

function snapshot.of_thread(target, registers, main_top)
    local memory, fibers, sp = target.memory, target.fibers, registers.sp
    local is_on_main = is_on_main_stack(sp, main_top)
    -- Within a switch, the scheduler names the next fiber while the last one's stack is still in use.
    local fiber = fibers and (is_on_main and fibers.scheduler or fibers.running())
    local top = is_on_main and main_top or fiber and fibers.stack_top(fiber, sp)
    local taken = snapshot.of_stack(target, registers, top or sp + UNKNOWN_STACK_BYTES, top and fiber)
    if taken.global then
        local G = target.layout.global
        taken.vm_state, taken.jit_base =
            memory.i32(taken.global + G.state), target.objects.reference(taken.global + G.jit_base)
        taken.unaccounted, taken.debt = target.collector.copy(taken.global)
    end
    taken.turned_at = fibers and fibers.turned_at()
    return taken
end

return snapshot
