-- Reads LuaJIT's objects from another process. Any of them may have been freed meanwhile, so each is checked.

local bit = require('bit')

local STRING, THREAD, PROTOTYPE, FUNCTION, TRACE, TABLE = 4, 6, 7, 8, 9, 11
local NODE_SIZE, MOST_NODES, GLOBAL_STATE_BYTES = 24, 4096, 1024
local MOST_PROTOTYPE_BYTES, MOST_NAME_BYTES, MOST_REMEMBERED = 256 * 1024, 256 * 1024, 20000

return function(memory, layout)
    local u8, u32, u64, P = memory.u8, memory.u32, memory.u64, layout.prototype
    local objects = { STRING = STRING, THREAD = THREAD, FUNCTION = FUNCTION, TRACE = TRACE, TABLE = TABLE }
    local reference = layout.is_gc64 and u64 or u32
    local string_layout, registry
    local prototype_of_pc, remembered = {}, 0
    objects.reference = reference
    -- Raised for an object that was freed while it was being read. That costs a sample, and is no fault.
    objects.FREED = {}

    function objects.is(address, kind)
        return address > 0 and address % 8 == 0 and u8(address + layout.type_at) == kind
    end

    -- The type of the value in a slot, and the object that it refers to. A number has a type beyond all others.
    function objects.value_at(slot)
        local high = u32(slot + 4)
        if layout.is_gc64 then
            return 0x1ffff - bit.rshift(high, 15), u32(slot) + bit.band(high, 0x7fff) * 2 ^ 32
        end
        return 0xffffffff - high, u32(slot)
    end

    -- The text of a string; nil if it is longer than `most`.
    function objects.text_of(address, most)
        local length = string_layout and objects.is(address, STRING) and u32(address + string_layout.length)
        return length and length <= most and memory.text(address + string_layout.text, length) or nil
    end

    -- Calls `visit(key, type, object)` for each function or table that a table of modest size has under a string.
    function objects.each_field(address, visit)
        local mask, nodes = u32(address + layout.table.mask), reference(address + layout.table.nodes)
        if not objects.is(address, TABLE) or mask >= MOST_NODES then
            return 0
        end
        for node = nodes, nodes + NODE_SIZE * mask, NODE_SIZE do
            local kind, object = objects.value_at(node)
            local key_kind, key = objects.value_at(node + 8)
            local name = (kind == FUNCTION or kind == TABLE) and key_kind == STRING and objects.text_of(key, 100)
            if name then
                visit(name, kind, object)
            end
        end
        return mask + 1
    end

    -- The table in which an object's methods are, if its metatable has one.
    function objects.methods_of(address)
        local metatable, methods = reference(address + layout.table.metatable), nil
        objects.each_field(metatable, function(key, kind, object)
            methods = key == '__index' and kind == TABLE and object or methods
        end)
        return methods
    end

    -- The registry is the table in the global state that has `_LOADED`. That key settles the layout of strings.
    function objects.registry(global)
        for slot = global, registry and -1 or global + GLOBAL_STATE_BYTES, 8 do
            local kind, candidate = objects.value_at(slot)
            for _, guess in ipairs(kind == TABLE and layout.strings or {}) do
                string_layout = guess
                objects.each_field(candidate, function(name)
                    registry = name == '_LOADED' and candidate or registry
                end)
                if registry then
                    return registry
                end
                string_layout = nil
            end
        end
        return registry
    end

    -- Seen from some words further on, a prototype's own pointers pass the first tests, as its address may have it.
    local function is_prototype(address)
        if not objects.is(address, PROTOTYPE) then
            return false
        end
        local constants = reference(address + P.constants) - address
        return constants >= P.size + 4 * u32(address + P.instructions)
            and constants <= u32(address + P.bytes)
            and objects.is(reference(address + P.chunk), STRING)
    end

    -- A `pc` is the address of the instruction after the one that runs.
    function objects.holds(prototype, pc)
        local code = prototype + P.size
        return pc % 4 == 0 and pc >= code and pc <= code + 4 * u32(prototype + P.instructions)
    end

    -- Bytecode follows its prototype in memory, so this looks backwards.
    function objects.prototype_at(pc)
        local known = prototype_of_pc[pc]
        if known and is_prototype(known) and objects.holds(known, pc) then
            return known
        end
        local is_possible = pc % 4 == 0 and memory.u32(pc - 4) ~= 0
        for address = pc - pc % 8 - P.size, is_possible and math.max(pc - MOST_PROTOTYPE_BYTES, 0) or pc, -8 do
            if is_prototype(address) then
                if remembered == MOST_REMEMBERED then
                    prototype_of_pc, remembered = {}, 0
                end
                prototype_of_pc[pc], remembered = address, remembered + 1
                return objects.holds(address, pc) and address or nil
            end
        end
    end

    -- The prototype of a Lua function; nil for any other.
    function objects.prototype_of(func)
        local prototype = u8(func + layout.func.id) == 0 and reference(func + layout.func.code) - P.size
        return prototype and is_prototype(prototype) and prototype or nil
    end

    -- What tells a function from all others but its own closures: its prototype, C function or builtin's number.
    function objects.identity_of(func)
        local id = u8(func + layout.func.id)
        return id == 0 and objects.prototype_of(func) or id == 1 and u64(func + layout.func.c_function) or id
    end

    function objects.line_at(prototype, pc)
        local first, lines = u32(prototype + P.first_line), u32(prototype + P.lines)
        local info, index = reference(prototype + P.line_info), pc and (pc - prototype - P.size) / 4 - 2
        if not index or info == 0 then
            return 0
        elseif index < 0 then
            return first
        end
        return first
            + (
                lines < 256 and u8(info + index)
                or lines < 65536 and memory.u16(info + 2 * index)
                or u32(info + 4 * index)
            )
    end

    -- The chunk's name, and the first and last lines. A builtin that is written in Lua has no lines, and gives nil.
    function objects.describe(prototype)
        local chunk, first = reference(prototype + P.chunk), memory.i32(prototype + P.first_line)
        if not (string_layout and objects.is(chunk, STRING)) then
            error(objects.FREED)
        end
        local length = math.min(u32(chunk + string_layout.length), MOST_NAME_BYTES)
        if first >= 0 then
            return memory.text(chunk + string_layout.text, length), first, first + u32(prototype + P.lines)
        end
    end

    return objects
end
