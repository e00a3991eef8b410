-- Decodes a snapshot, after the thread has been let go. The result has the VM's `state` letter, the `request`, and the
-- `lua` and `native` frames, innermost first. It is nil if the Lua frames cannot be read.

local function append(list, more)
    for _, item in ipairs(more) do
        table.insert(list, item)
    end
    return list
end

-- Notes each thread's C frames. If it has more on another fiber's stack, then its outer Lua frames are that fiber's.
local function chain_entries(target, taken)
    for _, entry in ipairs(taken.entries) do
        local chain, is_shared = target.entries.chain(entry, taken.top)
        entry.chain, entry.calls_from_c = chain, is_shared and 0 or nil
        for _, frame in ipairs(is_shared and chain or {}) do
            entry.calls_from_c = entry.calls_from_c
                + (target.memory.i32(frame + target.layout.c_frame.results) >= 0 and 1 or 0)
        end
    end
end

local function compiled_frames(target, taken, registers, called)
    local entry, walk = taken.entries[1], target.lua_stack.walk
    local inlined, returns
    if registers and not target.modules.at(registers.ip) then
        inlined, returns = target.traces.frames_at(taken.global, taken.vm_state, registers.ip, called)
    end
    if not inlined or returns > 0 then
        local frames = walk(entry, taken.jit_base, false)
        local caller = inlined and frames and frames[returns + 1]
        if not caller or caller.prototype ~= inlined[#inlined].prototype then
            return frames
        end
        caller.pc = table.remove(inlined).pc
        return append(inlined, { unpack(frames, returns + 1) })
    end
    local outer = walk(entry, taken.jit_base, table.remove(inlined).pc, true)
    return outer and append(inlined, outer) or walk(entry, taken.jit_base, false)
end

-- The interpreter's code for fetching an instruction, and then for moving its pc on and jumping to the handler.
local FETCH, MOVE_ON = '\139\3\15\182\204\15\182\232', '^(.-)\72?\131\195\4\193\232\16\65\255'

-- Until the pc has moved on, the instruction before it may be one that a jump has skipped.
local function is_fetching(memory, ip)
    local rest = memory.text(ip, #FETCH + 9):match(MOVE_ON)
    return rest and FETCH:sub(#FETCH + 1 - #rest) == rest
end

-- `registers` are those of the interpreter or the trace, as far as unwinding has recovered them. `called` is the
-- native frame below that, if any.
local function innermost_frames(target, taken, registers, called)
    local entry, lua_stack = taken.entries[1], target.lua_stack
    if lua_stack.holds(entry, taken.jit_base) then
        return compiled_frames(target, taken, registers, called)
    end
    registers = registers or {}
    -- The interpreter keeps its base in rdx. Before it calls C, it saves that in rbp or in the thread.
    local frames = registers.rdx and lua_stack.walk_interpreter(entry, registers.rdx, registers.rbx)
    if frames then
        local top = frames[1]
        if top and top.pc == registers.rbx and is_fetching(target.memory, registers.ip) then
            top.pc = target.objects.holds(top.prototype, top.pc + 4) and top.pc + 4 or top.pc
        end
        return frames
    end
    frames = lua_stack.walk(entry, registers.rbp, registers.rbx)
    -- While it looks for a `__call`, rbp is the base of a frame that has no function yet.
    if not (frames and frames[1] and frames[1].func) then
        frames = lua_stack.walk(entry, lua_stack.saved_base(entry), registers.rbx) or frames
    end
    -- While the interpreter itself runs, what it last saved may be long out of date.
    local top = frames and frames[1]
    return not (registers.rdx and top and top.prototype and top.pc ~= registers.rbx) and frames or nil
end

local function state_of(target, taken, top)
    local layout, state = target.layout, taken.vm_state or -1
    if state >= 0 or state > layout.gc_state and target.lua_stack.holds(taken.entries[1], taken.jit_base) then
        return 'N'
    elseif state <= layout.gc_state then
        return state == layout.gc_state and 'G' or state == layout.exit_state and 'X' or 'J'
    elseif top and top.prototype then
        return 'I'
    end
    return top and target.memory.u8(top.func + layout.func.id) > 1 and 'F' or 'C'
end

-- The index of the native frame that handles the snapshot's message, if there is one.
local function handler_among(target, taken, frames)
    local handler = taken.message and target.requests.handler_of(taken.message)
    for index, frame in ipairs(handler and frames or {}) do
        if frame.start == handler then
            return index
        end
    end
end

local function without_lua(target, taken)
    local native, last = target.unwind.walk(taken.registers, taken.top, nil, true)
    local handler = handler_among(target, taken, native)
    if taken.is_cut then
        return nil
    end
    return {
        state = 'C',
        lua = {},
        native = handler and { unpack(native, 1, handler) } or native,
        has_gap = not handler and not last,
        request = handler and target.requests.name_of(taken.message),
    }
end

local function request_above(target, taken, lua)
    local outermost = taken.entries[#taken.entries].chain
    local caller = target.entries.caller_of(outermost[#outermost])
    if not handler_among(target, taken, taken.message and target.unwind.walk(caller, taken.top) or {}) then
        return nil
    end
    -- The server's own C function is the outermost, and calls the procedure.
    local procedure = lua[#lua - 1] and lua[#lua - 1].func
    return target.requests.name_of(taken.message, {
        from = caller.sp,
        top = taken.top,
        procedure = procedure,
        candidates = function()
            return target.names.procedures(taken.global, procedure)
        end,
    })
end

return function(target, taken)
    local entries, registers = taken.entries, taken.registers
    if #entries == 0 then
        return without_lua(target, taken)
    end
    target.objects.registry(taken.global)
    chain_entries(target, taken)
    local native, last = target.unwind.walk(registers, entries[1].frame, target.interpreter, true)
    local lua = innermost_frames(target, taken, last, native[#native])
    local state = lua and state_of(target, taken, lua[1])
    for index = 2, #entries do
        local frames = lua and target.lua_stack.walk(entries[index], target.lua_stack.saved_base(entries[index]))
        lua = frames and append(lua, frames)
    end
    if not lua or target.memory.has_overflowed then
        return nil
    end
    for _, frame in ipairs(lua) do
        if frame.prototype then
            frame.chunk, frame.first, frame.last = target.objects.describe(frame.prototype)
            frame.line = target.objects.line_at(frame.prototype, frame.pc)
        end
        frame.identity = frame.prototype or target.objects.identity_of(frame.func)
    end
    return {
        state = state,
        lua = lua,
        native = native,
        has_gap = not last,
        is_cut = taken.is_cut,
        request = request_above(target, taken, lua),
    }
end
