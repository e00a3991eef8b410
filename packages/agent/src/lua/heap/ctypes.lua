-- Learns the size and the name of each C type that the heap has an object of.

local bit, ffi = require('bit'), require('ffi')
local layout = require('ljprof.heap.layout')
local stream = require('ljprof.heap.stream')

-- The kinds of C type up to an enum have a size. An attribute, such as `const`, wraps another type.
local ENUM, ATTRIBUTE, EXTERN, POINTER_BYTES = 5, 8, 12, 8

local function payload_size(ctype)
    while bit.rshift(ctype.info, 28) == ATTRIBUTE do
        ctype = ffi.typeinfo(bit.band(ctype.info, 0xffff))
    end
    return bit.rshift(ctype.info, 28) <= ENUM and (ctype.size or 0) or POINTER_BYTES
end

-- A library keeps a cdata for each of its variables. A LuaJIT that has assertions aborts if it must spell that type.
local function type_name(id, info, value)
    if bit.rshift(info, 28) == EXTERN then
        return 'extern'
    end
    local ctype = ffi.typeof(value)
    return tonumber(ctype) == id and tostring(ctype):sub(7, -2) or 'ctype'
end

-- Declared with integers, so that a call makes no garbage.
local function tuple_size_function()
    if not pcall(ffi.typeof, 'ljprof2_tuples') then
        ffi.cdef([[
            typedef int ljprof2_tuples;
            uint32_t ljprof2_tuple_bsize(uintptr_t) asm("box_tuple_bsize");
        ]])
    end
    return ffi.C.ljprof2_tuple_bsize
end

-- Notes in `known` how to measure tuples, and gives the function that adds the type of a cdata to it.
return function(output, known)
    local has_tuples, tuple_type = pcall(ffi.typeof, 'box_tuple_t&')
    known.tuple_type = -1
    if has_tuples and rawget(_G, '_TARANTOOL') then
        known.tuple_type, known.tuple_size = tonumber(tuple_type), tuple_size_function()
    end

    return function(object)
        local id = bit.rshift(layout.words[object + layout.header], 16)
        if not known.sizes[id + 0.5] then
            local ctype = ffi.typeinfo(id)
            known.sizes[id + 0.5] = layout.cdata.size + payload_size(ctype)
            output.define(stream.definitions.CTYPE, type_name(id, ctype.info, layout.value_at(object)), id)
        end
    end
end
