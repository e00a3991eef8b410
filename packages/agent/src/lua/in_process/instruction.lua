-- Finds the instruction that the interpreter ran last before it reported a tick. The debug library has only the line
-- of the next one.

local ffi, util = require('ffi'), require('jit.util')
local bytecode = require('ljprof.in_process.bytecode')
local memory = require('ljprof.in_process.vm_memory')

local SIZE, words, pointer_at, address_of = memory.REFERENCE_BYTES, memory.words, memory.pointer_at, memory.address_of
-- The offset of a coroutine's environment, which its C frame follows.
local ENVIRONMENT_AT = SIZE == 8 and 72 or 44
local SEARCHED_BYTES, FLAGS = 256, 4

local function c_frame_of(address)
    local at = (address + ENVIRONMENT_AT + SIZE) / 4
    return words[at] - words[at] % FLAGS + (ffi.abi('64bit') and words[at + 1] * 2 ^ 32 or 0)
end

-- The interpreter saves its place in the C frame whenever it reads cdata, so a function that does can look for itself.
-- That word, unlike a stale copy, moves on from one read to the next.
local function find_saved_place()
    local thread
    local function probe()
        local address, info = address_of(thread), util.funcinfo(probe)
        local first, frame = memory.bytecode_of(probe), c_frame_of(address)
        local is_bytecode = first > address_of(info.proto) and first < address_of(info.proto) + SEARCHED_BYTES
        if is_bytecode and pointer_at(address + ENVIRONMENT_AT) == address_of(debug.getfenv(thread)) then
            for at = 0, SEARCHED_BYTES, SIZE do
                local place, next_place = words[(frame + at) / 4], words[(frame + at) / 4]
                if next_place > place and (place - first) % 2 ^ 32 < 4 * info.bytecodes then
                    return at
                end
            end
        end
    end
    thread = coroutine.create(probe)
    assert(c_frame_of(address_of(thread)) == 0, 'a coroutine is not laid out in a way that the agent knows')
    return assert(select(2, assert(coroutine.resume(thread))), 'the interpreter keeps its place out of sight')
end

-- Returns a function for a thread that reports a tick in some state of the VM. That gives the Lua `func` that runs,
-- the `index` of the instruction before the next one, whether the interpreter `follows_trace` there, and whether
-- it `has_run` that instruction for sure.
return function()
    memory.check_layout()
    -- By function, the instructions after which compiled code has been seen to leave off.
    local saved_at, exits = find_saved_place(), setmetatable({}, { __mode = 'k' })
    return function(thread, state)
        local address = address_of(thread)
        local after = pointer_at(c_frame_of(address) + saved_at) - 4
        local op, slot = bytecode.decode(words[after / 4 - 1])
        -- Compiled code calls C through a frame of its own, whose link is left behind where the first argument was.
        local is_from_trace = bytecode.CALLS[op]
            and pointer_at(memory.bases_of(address) + 8 * slot + memory.FRAME_BYTES + 8 - SIZE) == after
        local func = debug.getinfo(thread, 0, 'f').func
        local index = (after - memory.bytecode_of(func)) / 4 - 1
        if state == 'N' then
            exits[func] = exits[func] or {}
            exits[func][index] = true
        end
        -- No function returns to the target of a jump, unless its call comes just before.
        local may_be_skipped = bytecode.is_jumped_to(func, index + 1)
        local follows_trace = is_from_trace
            or may_be_skipped and not bytecode.CALLS[op]
            or exits[func] and exits[func][index]
        return {
            func = func,
            index = index,
            follows_trace = follows_trace,
            has_run = not (follows_trace or may_be_skipped),
        }
    end
end
