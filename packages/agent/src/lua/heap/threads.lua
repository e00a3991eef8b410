-- Reads the stack of a fiber or a coroutine, with the names of its local variables and the place where it stands.

local bit = require('bit')
local layout = require('ljprof.heap.layout')
local stream = require('ljprof.heap.stream')
local STRONG = require('ljprof.heap.strengths').STRONG

local words, pointer, load, SLOT, FRAME = layout.words, layout.pointer, layout.load, layout.SLOT, layout.frame
local L, P, K, O = layout.thread, layout.prototype, layout.types, stream.operations

local LUA, CONTINUATION, YIELDED = 0, 2, 1
-- The innermost frames are read in one go. The slots of any others are read in pieces, and have no names.
local MOST_FRAMES, MOST_NAMED_SLOTS, PIECE_SLOTS, MOST_PLACES = 48, 700, 256, 20000
-- The numbers of variables start after these two, which stand for where a thread is.
local HAS_ENDED, IS_OUTSIDE_LUA = 0, 1

local function prototype_of(func)
    local is_lua = layout.type_of(func) == K.FUNCTION and layout.header_byte(func, 2) == 0
    return is_lua and pointer(func + layout.func.code) - P.code or false
end

-- Below a frame's base are its function and its link: the caller's next instruction, or the frame's size and type.
local function frame_below(base)
    if layout.is_gc64 then
        return select(2, load(base - FRAME)), 4 * pointer(base - SLOT)
    end
    return pointer(base - FRAME), words[base - 1]
end

-- With `has_client`, a thread that runs the agent is the client's.
return function(anchors, batch, output, prototypes, main, has_client, pause)
    local bases, functions, codes, positions, held = {}, {}, {}, {}, anchors.slots(MOST_FRAMES)
    -- The global state follows the main thread, which gives the size of a thread without its stack.
    local own_size = 4 * (pointer(main + L.global) - main)
    local places, place_count, variable_count = {}, 0, IS_OUTSIDE_LUA

    -- Follows the links as the collector does. It makes no object, since a step of the collector may move the stack.
    local function find_frames(thread)
        local stack, base, top = pointer(thread + L.stack), pointer(thread + L.base), pointer(thread + L.top)
        local count, next_instruction = 0, nil
        while base > stack + FRAME and count < MOST_FRAMES and (count == 0 or top - base <= SLOT * MOST_NAMED_SLOTS) do
            local func, link = frame_below(base)
            local prototype = prototype_of(func)
            local position = prototype and next_instruction and next_instruction - 1 - (prototype + P.code) or -1
            count = count + 1
            bases[count], functions[count], codes[count] = base - stack, func, prototype
            positions[count] = position >= 0 and position < words[prototype + P.instructions] and position or -1
            if link % 4 == LUA then
                next_instruction = link / 4
                base = base - FRAME - SLOT * bit.band(bit.rshift(words[next_instruction - 1], 8), 0xff)
            else
                local is_continued = link % 8 == CONTINUATION
                next_instruction = is_continued and pointer(base - FRAME - layout.reference) or nil
                base = base - (link - link % 8) / 4
            end
        end
        return count
    end

    local function new_variable(name, prototype, line)
        variable_count = variable_count + 1
        output.define(stream.definitions.VARIABLE, name, variable_count, batch.id_of(prototype), line)
        return variable_count
    end

    -- The variables of a frame by slot, and at 0 the one that stands for the frame's other values.
    local function variables_at(prototype, position)
        local key = prototype + P.code + position
        if not places[key] then
            if place_count == MOST_PLACES then
                places, place_count = {}, 0
            end
            local line, variables = prototypes.line_at(prototype, position), prototypes.locals_at(prototype, position)
            variables[0] = new_variable('', prototype, line)
            for slot, name in ipairs(variables) do
                variables[slot] = name ~= '' and new_variable(name, prototype, line) or variables[0]
            end
            variables.is_agents, variables.is_builtin =
                prototypes.is_agents(prototype), prototypes.is_builtin(prototype)
            places[key], place_count = variables, place_count + 1
        end
        return places[key]
    end

    -- The innermost frame of the program's own, or else of any Lua code. The agent's threads have none.
    local function place_of(thread, count)
        local builtin, is_agents
        for frame = 1, count do
            local variables = codes[frame] and variables_at(codes[frame], positions[frame])
            if variables and variables.is_agents then
                is_agents = true
                if has_client then
                    return nil
                end
            elseif variables and not variables.is_builtin then
                return variables[0]
            elseif variables then
                builtin = builtin or variables[0]
            end
        end
        if count > 0 then
            return not is_agents and (builtin or IS_OUTSIDE_LUA) or nil
        end
        -- A thread that has not started has its function in its first slot.
        local first = pointer(thread + L.stack) + FRAME
        local kind, func = load(first)
        if kind ~= K.FUNCTION or first >= pointer(thread + L.top) then
            return thread == main and IS_OUTSIDE_LUA or HAS_ENDED
        end
        return prototype_of(func) and variables_at(prototype_of(func), -1)[0] or IS_OUTSIDE_LUA
    end

    -- Only the slots below the top are sure to hold live objects.
    local function add_slot(thread, offset, variable)
        local slot = pointer(thread + L.stack) + offset
        if slot < pointer(thread + L.top) then
            local kind, address = load(slot)
            if STRONG[kind] ~= 0 then
                batch.add(O.LOCAL, kind, address, variable)
            end
        end
    end

    local function add_in_pieces(thread, from, to, variable)
        for offset = from, to - SLOT, SLOT do
            add_slot(thread, offset, variable)
            if offset % (SLOT * PIECE_SLOTS) == 0 then
                batch.flush()
                pause()
                batch.begin(O.MORE, thread, 0, 0)
            end
        end
    end

    -- A C function's arguments count as values of the Lua function that has called it.
    local function variables_of(frame, count)
        for caller = frame, count do
            if codes[caller] then
                return variables_at(codes[caller], positions[caller]), caller == frame
            end
        end
    end

    -- True unless the thread is left out.
    return function(thread)
        local count = find_frames(thread)
        for frame = 1, count do
            layout.store(held + SLOT * frame, layout.type_of(functions[frame]), functions[frame])
        end
        local place = place_of(thread, count)
        if not place then
            return batch.leave_out(thread)
        end
        local has_failed = layout.header_byte(thread, 3) > YIELDED
        batch.begin(O.OBJECT, thread, own_size + 4 * SLOT * words[thread + L.slots], has_failed and HAS_ENDED or place)
        batch.add(O.ENVIRONMENT, K.TABLE, pointer(thread + L.environment))
        for frame = 1, count do
            local variables = variables_of(frame, count)
            if not (variables and variables.is_agents) then
                batch.add(
                    O.LOCAL,
                    layout.type_of(functions[frame]),
                    functions[frame],
                    variables and variables[0] or place
                )
            end
        end

        local size = pointer(thread + L.top) - pointer(thread + L.stack)
        local named_end = count > 0 and math.min(size, bases[1] + SLOT * MOST_NAMED_SLOTS) or size
        local top = named_end
        for frame = 1, count do
            local variables, is_own = variables_of(frame, count)
            for offset = bases[frame], variables and variables.is_agents and 0 or top - SLOT, SLOT do
                local named = is_own and variables[(offset - bases[frame]) / SLOT + 1]
                add_slot(thread, offset, named or variables and variables[0] or place)
            end
            top = bases[frame] - FRAME
        end
        add_in_pieces(thread, FRAME, top, place)
        add_in_pieces(thread, named_end, size, place)
        batch.flush()
        return true
    end
end
