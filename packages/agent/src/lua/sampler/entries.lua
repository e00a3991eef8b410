-- Finds the Lua threads that run on a C stack. Each entry to the VM leaves a C frame that names its thread, which
-- points back at it. The VM's own idea of the running thread is stale after a fiber has yielded.

local bit, ffi = require('bit'), require('ffi')

local band, bor, rshift = bit.band, bit.bor, bit.rshift

local MOST_STACK_BYTES, MOST_RESULTS, MOST_FRAMES = 2 ^ 20, 300, 32768

return function(memory, layout, objects)
    local u64, reference, F, T = memory.u64, objects.reference, layout.c_frame, layout.thread
    local entries, probes, candidates = {}, memory.probes, ffi.new('int32_t[?]', MOST_FRAMES + 1)
    local RESULTS, THREAD, PREVIOUS, CALLER = F.results / 4, F.thread / 4, F.previous / 4, F.size / 4 - 2
    local THREAD_HIGH_WORD = layout.is_gc64 and 0x7fff or 0
    -- Without GC64, all objects are in the lowest 2 GiB.
    local THREAD_LOW_BITS = layout.is_gc64 and 7 or bit.tobit(0x80000007)
    local THREAD_HIGH_BITS = layout.is_gc64 and -0x8000 or 0

    -- The places that could be C frames: their count of results is small, and their pointers could be pointers.
    -- lua_call leaves the slot of the error handler unset. The server waits meanwhile, so the test has no branch.
    local function list_candidates(words, last)
        local count = 0
        for at = 0, math.min(last, 4 * MOST_FRAMES - 4), 4 do
            local wrong = bor(
                rshift(words[at + RESULTS] + MOST_STACK_BYTES, 21),
                band(words[at + THREAD], THREAD_LOW_BITS),
                band(words[at + THREAD + 1], THREAD_HIGH_BITS),
                band(words[at + PREVIOUS], 12),
                rshift(MOST_RESULTS - words[at + RESULTS], 31),
                rshift(bor(words[at + PREVIOUS + 1], words[at + CALLER + 1]), 15),
                rshift(bor(rshift(words[at + THREAD], 16), band(words[at + THREAD + 1], THREAD_HIGH_WORD)) - 1, 31),
                rshift(bor(rshift(words[at + CALLER], 16), words[at + CALLER + 1]) - 1, 31)
            )
            candidates[count] = at
            count = count + rshift(bit.bnot(bor(wrong, -wrong)), 31)
        end
        return count
    end

    local function without_flags(frame)
        return frame - frame % 4
    end

    -- Innermost first, each with its `thread` and its C `frame`. It copies their Lua stacks, and first the C stack.
    function entries.copy(sp, top)
        local found, first = {}, sp + -sp % 16
        local words, size = memory.preload(first, top)
        local count = list_candidates(words, (size - F.size) / 4)
        for from = 0, count - 1, probes.MOST do
            local batch = math.min(count - from, probes.MOST)
            for index = 0, batch - 1 do
                local at = candidates[from + index] + THREAD
                probes.set(index, words[at] + (layout.is_gc64 and words[at + 1] * 2 ^ 32 or 0) + T.c_frame)
            end
            probes.read(batch)
            for index = 0, batch - 1 do
                local frame = first + 4 * candidates[from + index]
                local thread = without_flags(probes.word(index, 0)) == frame and reference(frame + F.thread)
                if
                    thread
                    and objects.is(thread, objects.THREAD)
                    and without_flags(u64(thread + T.c_frame)) == frame
                then
                    found[#found + 1] = { thread = thread, frame = frame }
                    memory.preload(reference(thread + T.stack), reference(thread + T.stack_end))
                end
            end
        end
        return found
    end

    -- A thread's C frames on this stack, innermost first. Then whether it has more, on another fiber's stack.
    function entries.chain(entry, top)
        local chain, frame = {}, entry.frame
        repeat
            table.insert(chain, frame)
            frame = without_flags(u64(frame + F.previous))
        until frame <= chain[#chain] or frame >= top
        return chain, frame ~= 0
    end

    -- The registers of the native function that made a C frame.
    function entries.caller_of(frame)
        local sp = frame + F.size
        return { sp = sp, ip = u64(sp - 8), rbp = u64(sp - 16), rbx = u64(sp - 24) }
    end

    return entries
end
