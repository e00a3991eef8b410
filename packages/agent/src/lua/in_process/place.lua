-- Tells where a coroutine that is not running stands, as a number, from the links of its innermost frames. It follows
-- them as debug.getinfo does, but makes no garbage, which among thousands of fibers would keep the collector busy.

local ffi = require('ffi')

local IS_GC64 = ffi.abi('gc64')
-- The offsets of a coroutine's `base` and `stack`, and the bytes that a frame has before its base.
local BASE_AT, STACK_AT, FRAME_BYTES = IS_GC64 and 32 or 16, IS_GC64 and 56 or 36, IS_GC64 and 16 or 8
local LEVELS, FACTOR, PRIME = 3, 65599, 4294967291

local words = ffi.cast('const uint32_t *', 0)

local function pointer_at(address)
    return words[address / 4] + (IS_GC64 and words[address / 4 + 1] * 2 ^ 32 or 0)
end

local place = { LEVELS = LEVELS }

function place.address_of(thread)
    return tonumber(('%p'):format(thread))
end

-- Nothing may be followed in a LuaJIT that is laid out in another way. A new coroutine's base is at its bottom.
function place.check_layout()
    local thread = coroutine.create(print)
    local address = place.address_of(thread)
    assert(
        pointer_at(address + BASE_AT) == pointer_at(address + STACK_AT) + FRAME_BYTES and thread,
        'its coroutines are not laid out in a way that the agent knows'
    )
end

-- Nil if it has no frame. The caller must keep the coroutine alive.
function place.at(address)
    local base, bottom = pointer_at(address + BASE_AT), pointer_at(address + STACK_AT) + FRAME_BYTES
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
