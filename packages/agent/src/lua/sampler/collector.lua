-- Tells whom a sample shows to allocate, and when the collector works for a large allocation that was made earlier.

local decode = require('ljprof.sampler.stack')
local gc_debt = require('ljprof.gc_debt')
local gc_state = require('ljprof.gc_state')
local new_allocating_traces = require('ljprof.sampler.jit.allocating_traces')

local STEP_BYTES = gc_debt.STEP_BYTES
local SEARCHED_BYTES, LAST_PHASE, FIRST_TYPE, LAST_TYPE = 256, 5, 4, 12
-- The thread runs on while its state is searched for, so a try may fail.
local MOST_TRIES = 20
-- The VM's functions that allocate a block and fill it. Those for strings may also find one that is there already.
local MAKERS =
    { '^lj_mem_', '^lj_tab_new$', '^lj_tab_new[1_]', '^lj_tab_dup', '^lj_tab_resize', '^lj_func_new', '^lj_cf_ffi_new' }
local STRING_MAKERS = { '^lj_str_new', '^lj_str_alloc' }
-- What these allocate is no line's: any new string may resize the VM's table of strings, and so may a step. Older
-- releases leave the collector's state once a finalizer has run, though the step goes on.
local VM_OWN = { '^lj_gc_', '^lj_str_resize' }
-- The function that allocates only jumps to one of three others.
local ALLOCATOR_BYTES, JUMP = 40, 0xe9

return function(target)
    local memory, read, size = target.memory, target.objects.reference, target.layout.reference
    local collector, allocators, tries, distance = {}, {}, 0, nil
    local by_allocations = new_allocating_traces(target)

    local function note_allocator(start)
        allocators[start] = true
        for at = start, start + ALLOCATOR_BYTES do
            if memory.u8(at) == JUMP then
                allocators[at + 5 + memory.unaligned_i32(at + 1)] = true
            end
        end
    end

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
                note_allocator(memory.u64(at - 16))
                return at - global
            end
        end
    end

    -- While the thread is stopped: the bytes that no step has yet accounted for, and the debt.
    function collector.copy(global)
        if distance then
            local at = global + distance
            return read(at) - read(at + size), read(at + gc_state.debt_at(size))
        end
    end

    local function name_of(frame)
        return target.symbols.function_at(frame.module, frame.address, frame.start).name
    end

    local function is_in(stack, patterns)
        for _, frame in ipairs(stack.native) do
            for _, pattern in ipairs(patterns) do
                if name_of(frame):find(pattern) then
                    return true
                end
            end
        end
    end

    local function is_in_allocator(stack)
        for _, frame in ipairs(stack.native) do
            if allocators[frame.start] then
                return true
            end
        end
    end

    -- Compiled code has the C library fill a block, and in a VM without symbols that call is the only sign.
    local function is_filling(stack)
        for index, frame in ipairs(stack.native) do
            if not frame.module.name:find('^libc[.-]') then
                return index > 1 and frame.module == target.layout.module and name_of(frame):find('+0x', 1, true)
            end
        end
        return stack.state == 'N' and stack.native[1]
    end

    -- The Lua frames of the allocation. A trace's snapshot may be of another line, so its stack is read anew.
    local function allocating_frames(taken, stack, least_bytes)
        if not target.lua_stack.holds(taken.entries[1], taken.jit_base) then
            return stack.lua
        end
        local is_read, moved = pcall(decode, by_allocations(least_bytes), taken)
        if not is_read and moved ~= target.objects.FREED then
            error(moved, 0)
        end
        return is_read and moved and moved.lua
    end

    local function sighting(taken, stack)
        local is_large = taken.unaccounted >= STEP_BYTES
        local is_seen = is_in_allocator(stack)
            or is_in(stack, MAKERS)
            or is_large and (is_in(stack, STRING_MAKERS) or is_filling(stack))
        local lua = is_seen
            and not is_in(stack, VM_OWN)
            and allocating_frames(taken, stack, is_large and STEP_BYTES or 0)
        if lua == stack.lua or lua and lua[1].pc then
            stack.lua = lua
            return is_large and '[large allocation]' or gc_debt.SIGHTING
        end
    end

    -- The marker for a snapshot and its decoded stack, if any. In compiled code it moves the stack to the allocation.
    function collector.marker(taken, stack)
        if not distance and tries < MOST_TRIES then
            distance, tries = find(taken.global), tries + 1
        end
        if stack.state == 'G' then
            local top = stack.lua[1]
            local is_explicit = top
                and not top.chunk
                and target.names.builtin(taken.global, top.identity) == 'collectgarbage'
            stack.lua = allocating_frames(taken, stack, 0) or stack.lua
            return (taken.debt or 0) >= 2 * STEP_BYTES and not is_explicit and gc_debt.MARKER or nil
        elseif taken.debt and stack.state ~= 'J' and stack.state ~= 'X' then
            return sighting(taken, stack)
        end
    end

    return collector
end
