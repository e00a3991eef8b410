-- The sampler's reading of single words, tried on this very process.

local equal = require('support').equal
local ffi = require('ffi')
local new_memory = require('ljprof.sampler.memory')
local system = require('ljprof.system')

local NOWHERE = 8192

local function words_at(memory, places, is_afresh)
    local probes, words = memory.probes, {}
    for index, place in ipairs(places) do
        probes.set(index - 1, place)
    end
    probes.read(#places, is_afresh)
    for index = 1, #places do
        words[index] = probes.word(index - 1, 0) .. ':' .. probes.word(index - 1, 1)
    end
    return table.concat(words, ' ')
end

local values = ffi.new('uint64_t[4]')
local address = tonumber(ffi.cast('uintptr_t', values))

local tests = {}

tests['gives zeros for a place that cannot be read, and goes on after it'] = function()
    local memory = new_memory(system.process_id())
    values[0], values[1], values[2], values[3] = 1, 2, 3, 2 ^ 40
    for _ = 1, 2 do
        equal(words_at(memory, { NOWHERE, address, NOWHERE, address + 16 }), '0:0 1:2 0:0 3:1099511627776')
        equal(memory.has(NOWHERE), true)
    end
end

tests['gives what the cache has, unless it reads afresh'] = function()
    local memory = new_memory(system.process_id())
    values[0], values[1] = 1, 2
    memory.preload(address, address + 16)
    values[0] = 5
    equal(words_at(memory, { address }), '1:2')
    equal(words_at(memory, { address }, true), '5:2')
    equal(memory.u64(address), 1)
end

return tests
