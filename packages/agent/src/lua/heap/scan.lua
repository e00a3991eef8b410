-- Reads the objects that a heap has millions of: tables, closures, upvalues, userdata and cdata.
--
-- These loops may be compiled. They choose by arithmetic where they can, for two reasons. Each branch costs the server
-- a trace. And leaving a trace can run a finalizer, which may resize the very table that is being read: so a slot is
-- found, read and anchored with no branch in between.

local bit = require('bit')
local layout = require('ljprof.heap.layout')
local stream = require('ljprof.heap.stream')
local STRONG = require('ljprof.heap.strengths').STRONG

local band, rshift, max, min = bit.band, bit.rshift, math.max, math.min
local words, pointer, load, store, header_byte =
    layout.words, layout.pointer, layout.load, layout.store, layout.header_byte
local SLOT, NODE, REFERENCE, HEADER = layout.SLOT, layout.NODE, layout.reference, layout.header
local T, F, U, K, O = layout.table, layout.func, layout.userdata, layout.types, stream.operations
local OPERATIONS, OBJECT, ELEMENT = stream.OPERATIONS, O.OBJECT, O.ELEMENT

-- A table with more slots than this is read in pieces. The largest object that is not has 255 upvalues.
local MOST_SLOTS, ENOUGH_ENTRIES, MOST_OBJECTS = 64, 512, 256
local HAS_NO_MODE, HAS_FINALIZER, HAS_OWN_LENGTH = 8, 0x10, 0x80
local BUFFER, IS_BORROWED = 3, 6

-- An array that was allocated with its table takes its room even when it has been outgrown.
local function size_of_table(object)
    local inline, mask = header_byte(object, 3), words[object + T.mask]
    local is_separate = 1 - min(inline, 1) + rshift(inline, 7)
    local slots = band(inline, 0x7f) + is_separate * words[object + T.array_size]
    return T.size + 4 * SLOT * slots + 4 * NODE * (mask + min(mask, 1))
end

-- A string.buffer has its bytes elsewhere in the Lua heap, unless it only refers to those of another object.
local function buffer_size(object)
    if header_byte(object, 2) ~= BUFFER or band(words[object + layout.buffer.flags], IS_BORROWED) ~= 0 then
        return 0
    end
    return (words[object + layout.buffer.last] - words[object + layout.buffer.first]) % 2 ^ 32
end

-- `known` has the `plain` metatables that make nothing weak, the `sizes` of C types, the `tuple_type` and its
-- `tuple_size`, and the `channel_metatable`. An object that needs more than that is moved to the stack `deferred`.
return function(anchors, batch, deferred, known)
    local set, firsts, seconds = batch.set, batch.firsts, batch.seconds
    local tuple_address = batch.tuple_address
    local deferred_slots, plain, sizes = deferred.slots, known.plain, known.sizes
    local globals, nil_slot = layout.address_of(getfenv(0)), anchors.slots(1) + SLOT

    -- Each of these takes the number of entries in the batch, and returns the new one.
    local function add_slot(count, operation, slot, follows)
        local kind, address = load(slot)
        local is_followed = min(follows[kind], 1)
        set(count + 1, operation, follows[kind], is_followed * address)
        return count + is_followed, min(kind, 1)
    end

    local function add_table(count, operation, address)
        local exists = min(address, 1)
        set(count + 1, operation, exists * K.TABLE, address)
        return count + exists
    end

    local function add_environment(count, field)
        local environment = pointer(field)
        return add_table(count, O.ENVIRONMENT, environment * min(math.abs(environment - globals), 1))
    end

    local function begin(count, kind, object, size, detail)
        set(count + 1, OBJECT, kind, object)
        firsts[count + 1], seconds[count + 1] = kind + OPERATIONS * size, detail
        return count + 1
    end

    -- Also counts the table's entries, in its record at `record`. The array may have shrunk meanwhile.
    local function add_array(count, record, object, from, to, values)
        for index = from, to do
            local exists = min(max(words[object + T.array_size] - index, 0), 1)
            local slot = exists * (pointer(object + T.array) + SLOT * index) + (1 - exists) * nil_slot
            local new_count, is_used = add_slot(count, ELEMENT, slot, values)
            count, seconds[record] = new_count, seconds[record] + is_used
        end
        return count
    end

    -- The key of an empty node may have been freed.
    local function add_node(count, record, node, keys, values)
        local is_used = min(load(node), 1)
        if not batch.is_compiled and is_used == 0 then
            return count
        end
        local with_key = add_slot(count, O.KEY, node + is_used * SLOT, keys)
        seconds[record] = seconds[record] + is_used
        return (add_slot(with_key, ELEMENT + (with_key - count) * (O.VALUE - ELEMENT), node, values))
    end

    local function add_nodes(count, record, object, from, to, keys, values)
        for index = from, to do
            local node = pointer(object + T.nodes) + NODE * band(index, words[object + T.mask])
            count = add_node(count, record, node, keys, values)
        end
        return count
    end

    -- The array is the walk's own. Like a node, it has each value before its key.
    local function add_pairs(count, object, from, to, strength)
        for index = from, to, 2 do
            count = add_node(count, 1, pointer(object + T.array) + SLOT * index, strength, strength)
        end
        return count
    end

    local function add_small_table(count, object)
        local array_size, mask = words[object + T.array_size], words[object + T.mask]
        if array_size + mask >= MOST_SLOTS then
            return nil
        end
        local metatable = pointer(object + T.metatable)
        local has_no_mode = band(header_byte(metatable + (1 - min(metatable, 1)) * object, 2), HAS_NO_MODE)
        if metatable ~= 0 and has_no_mode == 0 and not plain[metatable] then
            return nil
        end
        local record = begin(count, K.TABLE, object, size_of_table(object), 0)
        count = add_table(record, O.METATABLE, pointer(object + T.metatable))
        count = add_array(count, record, object, 0, array_size - 1, STRONG)
        return add_nodes(count, record, object, 1 - min(mask, 1), mask, STRONG, STRONG)
    end

    local function add_function(count, object)
        local upvalues = header_byte(object, 3)
        if header_byte(object, 2) ~= 0 then
            count = begin(count, K.FUNCTION, object, 4 * (F.c_upvalues + SLOT * upvalues), 0)
            for index = 0, upvalues - 1 do
                count = add_slot(count, O.UPVALUE, object + F.c_upvalues + SLOT * index, STRONG)
            end
        else
            count = begin(count, K.FUNCTION, object, 4 * (F.upvalues + REFERENCE * upvalues), 0) + 1
            set(count, O.CODE, K.PROTOTYPE, pointer(object + F.code) - layout.prototype.code)
            for index = 0, upvalues - 1 do
                count = count + 1
                set(count, O.UPVALUE, K.UPVALUE, pointer(object + F.upvalues + REFERENCE * index))
            end
        end
        return add_environment(count, object + F.environment)
    end

    local function add_upvalue(count, object)
        count = begin(count, K.UPVALUE, object, layout.upvalue.size, 0)
        return (add_slot(count, O.CONTENT, pointer(object + layout.upvalue.value), STRONG))
    end

    local function add_userdata(count, object)
        if pointer(object + U.metatable) == known.channel_metatable then
            return nil
        end
        count = begin(count, K.USERDATA, object, U.size + words[object + U.length] + buffer_size(object), 0)
        return add_environment(add_table(count, O.METATABLE, pointer(object + U.metatable)), object + U.environment)
    end

    local function add_cdata(count, object)
        local ctype, marks = rshift(words[object + HEADER], 16), header_byte(object, 0)
        local size = sizes[ctype + 0.5]
        if not size then
            return nil
        elseif band(marks, HAS_OWN_LENGTH) ~= 0 then
            size = words[object - 1] + rshift(words[object - 2], 16)
        end
        count = begin(count, K.CDATA, object, size, ctype)
        -- A reference to a tuple keeps it alive for as long as it has its finalizer.
        if ctype == known.tuple_type and band(marks, HAS_FINALIZER) ~= 0 then
            local payload = object + layout.cdata.size / 4
            local tuple = words[payload] + words[payload + 1] * 2 ^ 32
            set(count + 1, O.TUPLE, K.NUMBER, 0)
            batch.addresses[count + 1], seconds[count + 1] = tuple_address(tuple)
            firsts[count + 1] = known.tuple_size(tuple)
            return count + 1
        end
        return count
    end

    local function add_object(count, kind, object)
        if kind == K.TABLE then
            return add_small_table(count, object)
        elseif kind == K.FUNCTION then
            return add_function(count, object)
        elseif kind == K.UPVALUE then
            return add_upvalue(count, object)
        elseif kind == K.CDATA then
            return add_cdata(count, object)
        elseif kind == K.USERDATA then
            return add_userdata(count, object)
        end
    end

    local function add_pending(pending_slots, top, deferred_top)
        local count, last = 0, max(top - MOST_OBJECTS, 0)
        while min(top - last, ENOUGH_ENTRIES - count) > 0 do
            local kind, object = load(pending_slots + SLOT * top)
            local new_count = add_object(count, kind, object)
            if not new_count then
                deferred_top = deferred_top + 1
                store(deferred_slots + SLOT * deferred_top, kind, object)
            end
            count, top = new_count or count, top - 1
        end
        return count, top, deferred_top
    end

    local scan = { MOST_SLOTS = MOST_SLOTS, size_of_table = size_of_table }

    -- Fills the empty batch from the top of a stack.
    function scan.pending(pending)
        deferred.balance()
        batch.count, pending.top, deferred.top = add_pending(pending.slots, pending.top, deferred.top)
    end

    -- These three go on with the table whose record is the first in the batch.
    function scan.array(object, from, to, values)
        batch.count = add_array(batch.count, 1, object, from, to, values)
    end

    function scan.nodes(object, from, to, keys, values)
        batch.count = add_nodes(batch.count, 1, object, from, to, keys, values)
    end

    function scan.pairs(object, from, to, strength)
        batch.count = add_pairs(batch.count, object, from, to, strength)
    end

    scan.compiled = {
        size_of_table,
        buffer_size,
        add_slot,
        add_table,
        add_environment,
        begin,
        add_array,
        add_node,
        add_nodes,
        add_pairs,
        add_small_table,
        add_function,
        add_upvalue,
        add_userdata,
        add_cdata,
        add_object,
        add_pending,
    }
    return scan
end
