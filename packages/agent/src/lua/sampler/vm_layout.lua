-- Finds LuaJIT in a process, and learns its layout. What differs between releases is read from the interpreter's
-- own machine code, so a release is either understood or refused.

-- What depends only on whether references to objects take 8 bytes (GC64) or 4.
local GC64 = {
    is_gc64 = true,
    reference = 8,
    type_at = 9,
    frame = 16,
    thread = { global = 16, base = 32, stack_end = 48, stack = 56, c_frame = 80 },
    func = { id = 10, code = 32, c_function = 40 },
    prototype = {
        instructions = 12,
        constants = 32,
        bytes = 56,
        chunk = 64,
        first_line = 72,
        lines = 76,
        line_info = 80,
        size = 104,
    },
    trace = {
        snapshot_count = 10,
        ir = 32,
        map_size = 44,
        snapshots = 48,
        map = 56,
        code_size = 84,
        code = 88,
        number = 104,
    },
    table = { metatable = 32, nodes = 40, mask = 52 },
    strings = { { length = 16, text = 24 }, { length = 20, text = 24 } },
    -- The handler of JLOOP: it loads the array of traces, a trace, its code and the thread, and stores `jit_base`.
    enter_trace = {
        mark = '\72\139\4\193\72\139\64',
        '^\73\139\142(....)\72\139\4\193\72\139\64(.)\72\139\108\36(.)\73\137\150(....)',
    },
    -- An entry to the VM loads the global state, and adds the distance to the dispatch table.
    load_dispatch = '\76\139\117\16\73\129\198(....)',
    -- It also links its C frame to the thread's last one.
    link_frame = '\76\139\125\80\76\137\124\36(.)',
}
local NARROW = {
    is_gc64 = false,
    reference = 4,
    type_at = 5,
    frame = 8,
    thread = { global = 8, base = 16, stack_end = 32, stack = 36, c_frame = 48 },
    func = { id = 6, code = 16, c_function = 24 },
    prototype = {
        instructions = 8,
        constants = 16,
        bytes = 32,
        chunk = 40,
        first_line = 44,
        lines = 48,
        line_info = 52,
        size = 64,
    },
    trace = {
        snapshot_count = 6,
        ir = 16,
        map_size = 28,
        snapshots = 32,
        map = 40,
        code_size = 60,
        code = 64,
        number = 80,
    },
    table = { metatable = 16, nodes = 20, mask = 28 },
    strings = { { length = 12, text = 16 }, { length = 16, text = 20 } },
    enter_trace = {
        mark = '\139\4\129\72\139\64',
        '^\65\139\142(....)\139\4\129\72\139\64(.)\139\108\36(.)\65\137\150(....)',
    },
    load_dispatch = '\68\139\117\8\65\129\198(....)',
    link_frame = '\76\139\125\48\76\137\124\36(.)',
}
-- A store of a small negative number through the dispatch register sets the VM's state.
local SET_STATE = '\65\199\134(..\255\255)([\240-\255])\255\255\255'

local PIECE, OVERLAP, INTERPRETER_BYTES = 1024 * 1024, 64, 32 * 1024

local function signed(bytes)
    local a, b, c, d = bytes:byte(1, 4)
    return a + 2 ^ 8 * b + 2 ^ 16 * c + 2 ^ 24 * (d < 128 and d or d - 256)
end

-- In a pattern, a byte such as `$` or `(` must stand for itself.
local function literal(pattern)
    return (pattern:gsub('%$', '%%$'))
end

-- The place of the VM's state, and its value in the collector. The interpreter sets no state beyond the one for a
-- trace's exit, which comes right after the collector's.
local function read_states(code)
    local place, exit = nil, 0
    for offset, value in code:gmatch(SET_STATE) do
        if place and place ~= signed(offset) then
            return nil
        end
        place, exit = signed(offset), math.min(exit, value:byte() - 256)
    end
    return place, exit
end

local function read_layout(memory, mode, address, found)
    local traces, code_at, thread_at, jit_base = found:match(literal(mode.enter_trace[1]))
    if not traces or code_at:byte() ~= mode.trace.code then
        return nil
    end
    local code = memory.bytes(address, INTERPRETER_BYTES)
    local dispatch, previous_at = code:match(mode.load_dispatch), code:match(literal(mode.link_frame))
    local state, exit_state = read_states(code)
    if not (dispatch and previous_at and state) then
        return nil
    end
    dispatch, thread_at = signed(dispatch), thread_at:byte()
    return setmetatable({
        address = address,
        exit_state = exit_state,
        gc_state = exit_state + 1,
        global = {
            dispatch = dispatch,
            traces = dispatch + signed(traces),
            jit_base = dispatch + signed(jit_base),
            state = dispatch + state,
        },
        c_frame = {
            results = thread_at - 8,
            handler = thread_at - 4,
            thread = thread_at,
            pc = thread_at + mode.reference,
            previous = previous_at:byte(),
            size = previous_at:byte() + 48,
        },
    }, { __index = mode })
end

local function search_code(memory, range)
    for from = range.from, range.to, PIECE - OVERLAP do
        local piece = memory.bytes(from, math.min(PIECE, range.to - from))
        for _, mode in ipairs({ GC64, NARROW }) do
            local at = piece:find(mode.enter_trace.mark, 8, true)
            while at do
                local layout = read_layout(memory, mode, from + at - 8, piece:sub(at - 7, at + OVERLAP))
                if layout then
                    return layout
                end
                at = piece:find(mode.enter_trace.mark, at + 1, true)
            end
        end
    end
end

-- The layout, with the `module` of the interpreter and an `address` in it; or nil. A module is searched once.
return function(memory, modules)
    for index, module in ipairs(modules.all) do
        local may_hold_vm = index == 1 or module.name:find('lua') or module.name:find('tarantool')
        for _, range in ipairs(may_hold_vm and not module.is_searched and module.code or {}) do
            local layout = search_code(memory, range)
            if layout then
                layout.module = module
                return layout
            end
        end
        module.is_searched = true
    end
end
