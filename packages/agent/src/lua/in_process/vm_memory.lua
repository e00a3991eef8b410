-- Reads the VM's own memory without making garbage. Whoever follows a pointer must first have checked the layout.

local ffi = require('ffi')

local IS_GC64 = ffi.abi('gc64')
-- The offsets of a coroutine's `base` and `stack`.
local BASE_AT, STACK_AT = IS_GC64 and 32 or 16, IS_GC64 and 56 or 36

local words = ffi.cast('const uint32_t *', 0)

-- The bytes of a reference, and those that a frame has before its base.
local memory = { REFERENCE_BYTES = IS_GC64 and 8 or 4, FRAME_BYTES = IS_GC64 and 16 or 8, words = words }

local function pointer_at(address)
    return words[address / 4] + (IS_GC64 and words[address / 4 + 1] * 2 ^ 32 or 0)
end
memory.pointer_at = pointer_at

function memory.address_of(object)
    return tonumber(('%p'):format(object))
end

-- The address of a Lua function's first instruction.
function memory.bytecode_of(func)
    return pointer_at(memory.address_of(func) + 4 * memory.REFERENCE_BYTES)
end

-- The base of a coroutine's innermost frame, and the base that it has with no frame.
function memory.bases_of(address)
    return pointer_at(address + BASE_AT), pointer_at(address + STACK_AT) + memory.FRAME_BYTES
end

-- Nothing may be followed in a LuaJIT that is laid out in another way. A new coroutine's base is at its bottom.
function memory.check_layout()
    local thread = coroutine.create(print)
    local base, bottom = memory.bases_of(memory.address_of(thread))
    assert(base == bottom and thread, 'its coroutines are not laid out in a way that the agent knows')
end

return memory
