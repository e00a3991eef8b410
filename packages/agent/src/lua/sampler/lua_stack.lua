-- Walks the frames of one Lua thread. A frame is {prototype, pc, func} for Lua, and {func} for any other function.
-- One that the collector called has `is_finalizer`.

local LUA, C_CALL, CONTINUATION, VARARG, C_PROTECTED, PCALL = 0, 1, 2, 3, 5, 6

return function(memory, layout, objects)
    local reference, T, FRAME = objects.reference, layout.thread, layout.frame
    local lua_stack = {}

    -- Below a frame's base are its function and its link: the caller's pc, or the frame's size and its type.
    local function function_below(base)
        if not layout.is_gc64 then
            return memory.u32(base - 8), memory.u32(base - 4)
        end
        local kind, func = objects.value_at(base - 16)
        return (kind == objects.FUNCTION or kind == objects.THREAD) and func or 0, memory.u64(base - 8)
    end

    -- The base of the caller, and its pc if the link gives one. The call's operand A is the size of its frame.
    local function follow(base, link)
        if link % 4 == LUA then
            return base - FRAME - 8 * memory.u8(link - 3), link
        end
        return base - (link - link % 8), link % 8 == CONTINUATION and reference(base - FRAME - layout.reference) or nil
    end

    -- Where C or a finalizer interrupts a Lua function, its pc is in a C frame.
    local function saved_pc(entry, prototype)
        for _, frame in ipairs(entry.chain) do
            local pc = reference(frame + layout.c_frame.pc)
            if objects.holds(prototype, pc) then
                return pc
            end
        end
    end

    -- Of a thread's `count` calls from C, `called` has the frames of the protected ones, counted from the innermost.
    -- The innermost C frame may have no Lua frame yet, so they are matched from the outermost. The collector has -1 for
    -- its error handler. So has an FFI callback, which asks for no results and is no such call.
    local function mark_finalizers(entry, called, count)
        for index = #entry.chain, 1, -1 do
            local has_no_handler = memory.i32(entry.chain[index] + layout.c_frame.handler) == -1
            if memory.i32(entry.chain[index] + layout.c_frame.results) >= (has_no_handler and 1 or 0) then
                if called[count] then
                    called[count].is_finalizer = has_no_handler
                end
                count = count - 1
            end
        end
    end

    -- The closure may have been freed since the stack was copied, or replaced by a tail call in compiled code. So the
    -- pc decides where it `is_sure` to be this frame's, and where there is no closure.
    local function frame_of(entry, func, pc, is_sure)
        local is_function = objects.is(func, objects.FUNCTION)
        local prototype = is_function and objects.prototype_of(func)
        if prototype and pc and objects.holds(prototype, pc) then
            return { prototype = prototype, pc = pc, func = func }
        end
        local owner = pc and (is_sure or not is_function) and objects.prototype_at(pc)
        if owner then
            return { prototype = owner, pc = pc }
        elseif prototype then
            return { prototype = prototype, pc = pc ~= false and saved_pc(entry, prototype) or nil, func = func }
        end
        return is_function and memory.u8(func + layout.func.id) > 0 and { func = func } or nil
    end

    function lua_stack.holds(entry, base)
        return base ~= nil
            and base % 8 == 0
            and base >= reference(entry.thread + T.stack) + FRAME
            and base <= reference(entry.thread + T.stack_end)
    end

    function lua_stack.saved_base(entry)
        return memory.u64(entry.thread + T.base)
    end

    -- The frames from `base` outwards, or nil unless their links lead exactly to the bottom of the stack.
    -- A `pc` of false means that the first frame's is not known.
    function lua_stack.walk(entry, base, pc, is_sure)
        if not lua_stack.holds(entry, base) then
            return nil
        end
        local bottom, frames, called = reference(entry.thread + T.stack) + FRAME, {}, {}
        local is_hidden, calls_from_c, most_calls = false, 0, entry.calls_from_c or math.huge
        while base > bottom and calls_from_c < most_calls do
            local func, link = function_below(base)
            -- An error handler runs above a frame that holds the thread itself.
            local frame = func == entry.thread or frame_of(entry, func, pc, is_sure)
            if not frame or link < 8 then
                return nil
            elseif frame ~= true and not is_hidden then
                table.insert(frames, frame)
            end
            -- A vararg function has two frames. And pcall is left out, as compiled code does not show it.
            local kind = link % 4 == LUA and LUA or link % 8
            is_hidden = kind == VARARG or kind >= PCALL
            calls_from_c = calls_from_c + ((kind == C_CALL or kind == C_PROTECTED) and 1 or 0)
            called[calls_from_c] = kind == C_PROTECTED and frames[#frames] or called[calls_from_c]
            is_sure, base, pc = kind == LUA or kind == CONTINUATION, follow(base, link)
        end
        mark_finalizers(entry, called, calls_from_c)
        return (base == bottom or base > bottom and calls_from_c == most_calls) and frames or nil
    end

    -- The interpreter keeps its base and pc in registers. Within a call or a return they belong to different frames.
    function lua_stack.walk_interpreter(entry, base, pc)
        if not lua_stack.holds(entry, base) then
            return nil
        end
        local func, link = function_below(base)
        local is_function = objects.is(func, objects.FUNCTION)
        local prototype = is_function and objects.prototype_of(func)
        -- A builtin keeps its link in the register of the pc.
        if prototype and objects.holds(prototype, pc) or is_function and not prototype and link == pc then
            return lua_stack.walk(entry, base, pc)
        end
        local caller_base, caller_pc = follow(base, pc)
        local frames = pc >= 8 and lua_stack.walk(entry, caller_base, caller_pc or false)
        local top = frames and frames[1]
        if top and (link == pc or top.pc == pc and top.func) then
            return frames
        end
        return lua_stack.walk(entry, base, not is_function and pc)
    end

    return lua_stack
end
