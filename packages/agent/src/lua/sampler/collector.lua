-- Tells when the collector works for a large allocation that was made earlier, and when one is being made.

local gc_debt = require('ljprof.gc_debt')

local LARGE_BYTES = gc_debt.LARGE_BYTES
local SEARCHED_BYTES, LAST_PHASE, FIRST_TYPE, LAST_TYPE = 256, 5, 4, 12
-- The thread runs on while its state is searched for, so a try may fail.
local MOST_TRIES = 20
-- The VM's functions that allocate a block and fill it.
local ALLOCATORS = { '^lj_str_new', '^lj_str_alloc', '^lj_tab_new', '^lj_tab_resize', '^lj_cf_ffi_new' }

return function(target)
    local memory, read, size = target.memory, target.objects.reference, target.layout.reference
    local collector, tries, distance = {}, 0, nil

    -- It starts with two sizes, the current white and the phase, and the first of all objects comes 8 bytes after them.
    local function is_state(at)
        local white, phase = memory.u8(at + 2 * size) % 4, memory.u8(at + 2 * size + 1)
        local kind = memory.u8(read(at + 2 * size + 8) + target.layout.type_at)
        return (white == 1 or white == 2) and phase <= LAST_PHASE and kind >= FIRST_TYPE and kind <= LAST_TYPE
    end

    -- The collector's state follows the function that allocates, and its argument.
    local function find(global)
        for at = global + 16, global + SEARCHED_BYTES, 8 do
            if target.modules.at(memory.u64(at - 16)) == target.layout.module and is_state(at) then
                return at - global
            end
        end
    end

    -- While the thread is stopped: the bytes that no step has yet accounted for, and the debt. That comes after two
    -- sizes, 8 bytes and six references.
    function collector.copy(global)
        if distance then
            local at = global + distance
            return read(at) - read(at + size), read(at + 8 * size + 8)
        end
    end

    local function name_of(frame)
        return target.symbols.function_at(frame.module, frame.address, frame.start).name
    end

    -- Compiled code has the C library fill a block, and in a VM without symbols that call is the only sign.
    local function is_allocating(stack)
        local caller
        for index, frame in ipairs(stack.native) do
            for _, pattern in ipairs(ALLOCATORS) do
                if name_of(frame):find(pattern) then
                    return true
                end
            end
            caller = caller or not frame.module.name:find('^libc[.-]') and index
        end
        if not caller then
            return stack.state == 'N' and stack.native[1]
        end
        return caller > 1
            and stack.native[caller].module == target.layout.module
            and name_of(stack.native[caller]):find('+0x', 1, true)
    end

    -- Older releases leave the collector's state once a finalizer has run, though the step goes on and resizes a table.
    local function is_in_step(stack)
        for _, frame in ipairs(stack.native) do
            if name_of(frame):find('^lj_gc_') then
                return true
            end
        end
    end

    -- The marker for a snapshot and its decoded stack, if any.
    function collector.marker(taken, stack)
        if not distance and tries < MOST_TRIES then
            distance, tries = find(taken.global), tries + 1
        elseif not taken.debt then
            return nil
        elseif stack.state == 'G' then
            local top = stack.lua[1]
            local is_explicit = top
                and not top.chunk
                and target.names.builtin(taken.global, top.identity) == 'collectgarbage'
            return taken.debt >= LARGE_BYTES and not is_explicit and gc_debt.MARKER or nil
        elseif taken.unaccounted >= LARGE_BYTES and is_allocating(stack) and not is_in_step(stack) then
            return '[large allocation]'
        end
    end

    return collector
end
