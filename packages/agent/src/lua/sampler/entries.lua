-- Finds the Lua threads that run on a C stack. Each entry to the VM leaves a C frame that names its thread, which
-- points back at it. The VM's own idea of the running thread is stale after a fiber has yielded.

local MOST_RESULTS, MOST_STACK_BYTES, LOWEST_ADDRESS, HIGHEST_ADDRESS = 300, 2 ^ 20, 65536, 2 ^ 47

return function(memory, layout, objects)
    local i32, u64, reference, F, T = memory.i32, memory.u64, objects.reference, layout.c_frame, layout.thread
    local entries = {}

    local function without_flags(frame)
        return frame - frame % 4
    end

    -- Each look at a thread is a system call while the server waits, so the frame itself is checked first.
    local function thread_of(frame, sp, top)
        local results, handler = i32(frame + F.results), i32(frame + F.handler)
        if results > MOST_RESULTS or results < -MOST_STACK_BYTES or handler < -1 or handler > MOST_STACK_BYTES then
            return nil
        end
        local thread, caller = reference(frame + F.thread), u64(frame + F.size - 8)
        local is_plausible = thread > LOWEST_ADDRESS
            and thread < HIGHEST_ADDRESS
            and (thread < sp or thread > top)
            and caller > LOWEST_ADDRESS
            and caller < HIGHEST_ADDRESS
            and (caller < sp or caller > top)
        return is_plausible
                and objects.is(thread, objects.THREAD)
                and without_flags(u64(thread + T.c_frame)) == frame
                and thread
            or nil
    end

    -- Innermost first, each with its `thread` and its C `frame`. It copies their Lua stacks.
    function entries.copy(sp, top)
        local found = {}
        for frame = sp + -sp % 16, top - F.size, 16 do
            local thread = thread_of(frame, sp, top)
            if thread then
                found[#found + 1] = { thread = thread, frame = frame }
                memory.preload(reference(thread + T.stack), reference(thread + T.stack_end))
            end
        end
        return found
    end

    -- A thread's C frames on this stack, innermost first. Then whether it has more, on another fiber's stack.
    function entries.chain(entry, top)
        local chain, frame = {}, entry.frame
        repeat
            table.insert(chain, frame)
            frame = without_flags(u64(frame + F.previous))
        until frame <= chain[#chain] or frame >= top
        return chain, frame ~= 0
    end

    -- The registers of the native function that made a C frame.
    function entries.caller_of(frame)
        local sp = frame + F.size
        return { sp = sp, ip = u64(sp - 8), rbp = u64(sp - 16), rbx = u64(sp - 24) }
    end

    return entries
end
