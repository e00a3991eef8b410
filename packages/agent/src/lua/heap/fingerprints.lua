-- Tells cheaply whether a place still holds the same objects. Numbers do not count, and a large table is sampled.

local bit = require('bit')
local layout = require('ljprof.heap.layout')
local STRONG = require('ljprof.heap.strengths').STRONG

local band, bxor, rol, floor, max, min = bit.band, bit.bxor, bit.rol, math.floor, math.max, math.min
local words, pointer, load, SLOT, NODE = layout.words, layout.pointer, layout.load, layout.SLOT, layout.NODE
local K, T, L = layout.types, layout.table, layout.thread

local MOST_SAMPLES = 128

local function object_in(slot)
    local kind, address = load(slot)
    return min(STRONG[kind], 1) * address, min(kind, 1)
end

-- The samples are denser at the start, where a list that is far from full has its entries.
local function position(index, count, size)
    return index + floor(max(size - count, 0) * index * index / (count * count))
end

-- As in scan.lua, a slot is found and read with no branch in between. Where there is none, the table's header is read.
local function sample_array(object, samples, count)
    for index = 0, count - 1 do
        local size = words[object + T.array_size]
        local at = position(index, count, size)
        local exists = min(max(size - at, 0), 1)
        samples[index + 1] = exists
            * object_in(exists * (pointer(object + T.array) + SLOT * at) + (1 - exists) * object)
    end
end

local function sample_nodes(object, samples, from, count)
    for index = 0, count - 1 do
        local mask = words[object + T.mask]
        local node = pointer(object + T.nodes) + NODE * band(position(index, count, mask + 1), mask)
        local value, is_used = object_in(node)
        samples[from + index + 1] = value + is_used * object_in(node + SLOT) / 2
    end
end

local function fold(samples, count)
    local sum = count
    for index = 1, count do
        sum = bxor(rol(sum, 5) * 31, samples[index])
    end
    return sum
end

-- Each of these puts its samples in a list, and gives their number.
local SAMPLERS = {}

SAMPLERS[K.TABLE] = function(object, samples)
    local mask = words[object + T.mask]
    local slots, nodes = min(words[object + T.array_size], MOST_SAMPLES), min(mask + min(mask, 1), MOST_SAMPLES)
    sample_array(object, samples, slots)
    sample_nodes(object, samples, slots, nodes)
    return slots + nodes, slots
end

SAMPLERS[K.UPVALUE] = function(object, samples)
    samples[1] = object_in(pointer(object + layout.upvalue.value))
    return 1
end

SAMPLERS[K.THREAD] = function(thread, samples)
    local count = min((pointer(thread + L.top) - pointer(thread + L.stack)) / SLOT, MOST_SAMPLES)
    for index = 1, count do
        samples[index] = object_in(pointer(thread + L.top) - SLOT * index)
    end
    return count
end

SAMPLERS[K.USERDATA] = function(channel, samples)
    samples[1], samples[2] = words[channel + layout.channel.first], words[channel + layout.channel.count]
    return 2
end

local fingerprints, scratch = { compiled = { object_in, position, sample_array, sample_nodes, fold } }, {}

function fingerprints.of(kind, object)
    return (fold(scratch, SAMPLERS[kind](object, scratch)))
end

-- Fills `samples` from a table, for `count_changes`.
function fingerprints.sample(object, samples)
    samples.count = SAMPLERS[K.TABLE](object, samples)
    return samples
end

function fingerprints.count_changes(object, samples)
    local count = SAMPLERS[K.TABLE](object, scratch)
    local changes = math.abs(count - samples.count)
    for index = 1, min(count, samples.count) do
        changes = changes + (scratch[index] == samples[index] and 0 or 1)
    end
    return changes
end

-- About how many of a table's entries hold an object.
function fingerprints.count_holding(object)
    local function count_in(from, count, size)
        local sum = 0
        for index = 0, count - 1 do
            local width = position(index + 1, count, size) - position(index, count, size)
            sum = sum + min(scratch[from + index + 1], 1) * width
        end
        return sum
    end
    local count, slots = SAMPLERS[K.TABLE](object, scratch)
    return count_in(0, slots, words[object + T.array_size]) + count_in(slots, count - slots, words[object + T.mask] + 1)
end

return fingerprints
