-- Tells where a coroutine that is not running stands, as a number, from the links of its innermost frames. It follows
-- them as debug.getinfo does, but makes no garbage, which among thousands of fibers would keep the collector busy.

local memory = require('ljprof.in_process.vm_memory')

local FRAME_BYTES, words, pointer_at, bases_of = memory.FRAME_BYTES, memory.words, memory.pointer_at, memory.bases_of
local LEVELS, FACTOR, PRIME = 3, 65599, 4294967291

local place = { LEVELS = LEVELS, address_of = memory.address_of, check_layout = memory.check_layout }

-- Nil if it has no frame. The caller must keep the coroutine alive.
function place.at(address)
    local base, bottom = bases_of(address)
    if base <= bottom then
        return nil
    end
    local hash = words[(base - FRAME_BYTES) / 4]
    for _ = 1, LEVELS do
        -- A link is the instruction to return to, or else the size of the frame below and its type.
        local link = pointer_at(base - FRAME_BYTES / 2)
        hash = (hash * FACTOR + link % PRIME) % PRIME
        base = base
            - (link % 4 == 0 and FRAME_BYTES + 8 * math.floor(words[link / 4 - 1] % 65536 / 256) or link - link % 8)
        if base <= bottom then
            break
        end
    end
    return hash
end

return place
