-- Finds the collector's debt in the VM's memory.

local gc_debt = require('ljprof.gc_debt')
local memory = require('ljprof.in_process.vm_memory')

local SIZE, words, pointer_at = memory.REFERENCE_BYTES, memory.words, memory.pointer_at
-- After the debt come another size and two settings.
local DEBT_AT, SETTINGS_AT = gc_debt.offset(SIZE), gc_debt.offset(SIZE) + 2 * SIZE
local MOST_DISTANCE = 1024

local function setting(name)
    local value = collectgarbage(name, 200)
    collectgarbage(name, value)
    return value
end

-- The global state holds the collector's, and after it the empty string. The collector's starts with the heap's size.
local function find()
    local global, empty = pointer_at(memory.address_of(coroutine.create(print)) + 2 * SIZE), memory.address_of('')
    local multiplier, pause = setting('setstepmul'), setting('setpause')
    for at = global, empty - global < MOST_DISTANCE and empty - SETTINGS_AT or 0, 4 do
        local settings = (at + SETTINGS_AT) / 4
        if pointer_at(at) == collectgarbage('count') * 1024 and words[settings] == multiplier then
            return words[settings + 1] == pause and at or nil
        end
    end
end

-- Returns a function that gives the debt, or the bytes that no step has yet accounted for if they are more.
return function()
    local state = assert(find(), 'the collector is not laid out in a way that the agent knows')
    return function()
        return math.max(pointer_at(state + DEBT_AT), pointer_at(state) - pointer_at(state + SIZE))
    end
end
