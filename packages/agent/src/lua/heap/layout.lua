-- Where LuaJIT keeps the fields of its objects, and how to read them without allocating. An address here counts
-- words of 4 bytes, so that it indexes `words`. A size counts bytes.

local bit, ffi = require('bit'), require('ffi')
local coroutines = require('ljprof.heap.coroutines')

local band, rshift, floor, min = bit.band, bit.rshift, math.floor, math.min
local words = ffi.cast('volatile uint32_t *', 0)

local GC64 = {
    reference = 2,
    header = 2,
    frame = 4,
    table = { array = 4, metatable = 8, nodes = 10, array_size = 12, mask = 13, size = 64 },
    userdata = { environment = 4, length = 6, metatable = 8, size = 48 },
    func = { environment = 4, code = 8, upvalues = 10, c_upvalues = 12 },
    upvalue = { value = 8, size = 48 },
    cdata = { size = 16 },
    thread = { global = 4, base = 8, top = 10, stack = 14, environment = 18, slots = 22 },
    prototype = {
        instructions = 3,
        constants = 8,
        constant_count = 12,
        bytes = 14,
        chunk = 16,
        first_line = 18,
        lines = 19,
        line_info = 20,
        upvalue_names = 22,
        variables = 24,
        code = 26,
    },
}
local NARROW = {
    reference = 1,
    header = 1,
    frame = 2,
    table = { array = 2, metatable = 4, nodes = 5, array_size = 6, mask = 7, size = 32 },
    userdata = { environment = 2, length = 3, metatable = 4, size = 24 },
    func = { environment = 2, code = 4, upvalues = 5, c_upvalues = 8 },
    upvalue = { value = 4, size = 24 },
    cdata = { size = 8 },
    thread = { global = 2, base = 4, top = 6, stack = 9, environment = 11, slots = 14 },
    prototype = {
        instructions = 2,
        constants = 4,
        constant_count = 6,
        bytes = 8,
        chunk = 10,
        first_line = 11,
        lines = 12,
        line_info = 13,
        upvalue_names = 14,
        variables = 15,
        code = 16,
    },
}

local is_gc64 = ffi.abi('gc64')
local layout = is_gc64 and GC64 or NARROW
local HEADER, NIL_TAG, NUMBER = layout.header, 0xffffffff, 13

layout.words, layout.is_gc64, layout.SLOT, layout.NODE = words, is_gc64, 2, 6
-- Tarantool's fiber.channel is a userdata, whose ring of messages follows these fields.
local PAYLOAD = layout.userdata.size / 4
layout.channel = { size = PAYLOAD, count = PAYLOAD + 1, first = PAYLOAD + 6, ring = PAYLOAD + 8, slots = PAYLOAD + 10 }
-- A string.buffer is a userdata too.
layout.buffer = { last = PAYLOAD + 2, first = PAYLOAD + 4, flags = PAYLOAD + 6 }
layout.types = {
    NIL = 0,
    STRING = 4,
    UPVALUE = 5,
    THREAD = 6,
    PROTOTYPE = 7,
    FUNCTION = 8,
    CDATA = 10,
    TABLE = 11,
    USERDATA = 12,
    NUMBER = NUMBER,
}

-- pointer(at) is the address that a field holds. load(slot) is the type and the address of a slot's value.
-- store(slot, type, address) first makes the slot nil, so that a collector never sees half a value.
if is_gc64 then
    function layout.pointer(at)
        return words[at] * 0.25 + words[at + 1] * 2 ^ 30
    end
    function layout.load(slot)
        local high = words[slot + 1]
        return min(0x1ffff - rshift(high, 15), NUMBER), words[slot] * 0.25 + band(high, 0x7fff) * 2 ^ 30
    end
    function layout.store(slot, kind, address)
        local high = floor(address * 2 ^ -30)
        words[slot + 1] = NIL_TAG
        words[slot] = 4 * address - high * 2 ^ 32
        words[slot + 1] = (0x1ffff - kind) * 2 ^ 15 + high
    end
else
    function layout.pointer(at)
        return words[at] * 0.25
    end
    function layout.load(slot)
        return min(NIL_TAG - words[slot + 1], NUMBER), words[slot] * 0.25
    end
    function layout.store(slot, kind, address)
        words[slot + 1] = NIL_TAG
        words[slot] = 4 * address
        words[slot + 1] = NIL_TAG - kind
    end
end

-- Copies a value, and like `store` leaves no half of one.
function layout.move(to, from)
    words[to + 1] = NIL_TAG
    words[to] = words[from]
    words[to + 1] = words[from + 1]
end

-- An object starts with four bytes: the collector's marks, its type, and two that depend on the type.
function layout.header_byte(object, index)
    -- After a tail call its trace would go on into a caller that is not compiled, and LuaJIT would give it up.
    return (band(rshift(words[object + HEADER], 8 * index), 0xff))
end

function layout.type_of(object)
    return layout.header_byte(object, 1)
end

-- Declared with integers, so that a call makes no garbage, and no finalizer can run in it.
if not pcall(ffi.typeof, 'ljprof3_heap') then
    ffi.cdef([[
        typedef int ljprof3_heap;
        void ljprof3_memmove(uintptr_t, uintptr_t, size_t) asm("memmove");
        void ljprof3_memset(uintptr_t, int, size_t) asm("memset");
    ]])
end

function layout.copy(to, from, count)
    ffi.C.ljprof3_memmove(4 * to, 4 * from, 4 * count)
end

-- Makes this many slots nil.
function layout.clear(slot, count)
    ffi.C.ljprof3_memset(4 * slot, 0xff, 4 * layout.SLOT * count)
end

-- A cast for each text would make more garbage than the texts do.
local text_address = ffi.new('uintptr_t[1]')
local text_pointer = ffi.cast('const char *&', text_address)

function layout.text(address)
    text_address[0] = 4 * address
    return ffi.string(text_pointer)
end

-- Values and addresses are exchanged through the slot of this table, which compiled code must never touch.
local exchange = { false }
local exchange_slot

function layout.address_of(value)
    exchange[1] = value
    local kind, address = layout.load(exchange_slot)
    exchange[1] = false
    return address, kind
end

function layout.bytes_of(text)
    return layout.address_of(text) + layout.string.size / 4
end

function layout.value_at(object)
    layout.store(exchange_slot, layout.type_of(object), object)
    local value = exchange[1]
    exchange[1] = false
    return value
end

local function printed_address(value)
    return tonumber(('%p'):format(value)) / 4
end

-- Whether this LuaJIT is laid out as above. It reads nothing but objects of its own making.
function layout.learn()
    local at, T = printed_address(exchange), layout.table
    if not (ffi.abi('64bit') and ffi.abi('le')) or layout.pointer(at + T.array) ~= at + T.size / 4 then
        return false
    end
    exchange_slot = at + T.size / 4 + layout.SLOT

    -- Strings gained a field in 2020, and have since been padded to whole words.
    local text = ('x'):rep(1001)
    local address = layout.address_of(text)
    local is_new = words[address + HEADER + 2] ~= #text
    layout.string = {
        length = HEADER + (is_new and 3 or 2),
        size = tonumber(ffi.cast('uintptr_t', ffi.cast('const char *', text))) - 4 * address,
        padding = is_new and 3 or 0,
    }

    local thread = coroutines.create(printed_address)
    local prototype = layout.pointer(printed_address(printed_address) + layout.func.code) - layout.prototype.code
    return words[address + layout.string.length] == #text
        and layout.pointer(printed_address(thread) + layout.thread.environment) == printed_address(getfenv(0))
        and layout.type_of(prototype) == layout.types.PROTOTYPE
        and words[prototype + layout.prototype.first_line] == debug.getinfo(printed_address, 'S').linedefined
end

layout.compiled = { layout.pointer, layout.load, layout.store, layout.move, layout.header_byte }

return layout
