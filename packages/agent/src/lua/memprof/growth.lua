-- Notes the memory of the process at the start of a recording, at even steps within it, and at its end.

local facts = require('ljprof.facts')

local FIRST_STEP_MILLISECONDS, MOST_READINGS = 250, 64

-- Call it before memprof starts, and `finish` after it has stopped: neither reading then holds its buffer.
return function(recording)
    local system, step = recording.system, FIRST_STEP_MILLISECONDS
    local function read_all()
        local fibers = facts.fibers(system)
        return {
            luaHeap = facts.lua_heap(),
            resident = facts.resident(system),
            arenas = facts.arenas(),
            fibers = fibers,
        }
    end
    local start, between, growth = read_all(), {}, {}

    function growth.note()
        if recording:elapsed() < (#between + 1) * step then
            return
        end
        table.insert(between, { resident = facts.resident(system), arenas = facts.arenas() })
        if #between == MOST_READINGS then
            for index = 1, MOST_READINGS do
                between[index] = between[2 * index]
            end
            step = 2 * step
        end
    end

    function growth.finish()
        growth.memory = { start = start, between = between, ['end'] = read_all() }
    end

    return growth
end
