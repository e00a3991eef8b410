-- Reads two words at each of many places in another process. Most are guesses, and not worth a page of the cache.

local ffi = require('ffi')
local linux = require('ljprof.sampler.linux')

local C, pointer_of = linux.C, linux.pointer_of

-- As many as one system call takes.
local MOST, BYTES, CACHED = 1024, 16, -1

return function(pid, memory)
    local here, there = ffi.new('sampler_span[1]'), ffi.new('sampler_span[?]', MOST)
    -- Each place has a slot among the words that were read, or is CACHED.
    local places, slots = ffi.new('double[?]', MOST), ffi.new('int32_t[?]', MOST)
    local words = ffi.new('uint32_t[?]', 4 * MOST)
    local probes, words_address = { MOST = MOST }, tonumber(ffi.cast('uintptr_t', words))

    function probes.set(index, address)
        places[index] = address
    end

    -- Reads the first `count` places that have been set. That takes one system call, and one more for each place that
    -- cannot be read. Unless it `is_afresh`, it leaves out those that the cache has or knows to be unreadable.
    function probes.read(count, is_afresh)
        local wanted, done = 0, 0
        for index = 0, count - 1 do
            slots[index] = CACHED
            if is_afresh or not memory.has(places[index]) then
                slots[index], there[wanted].address, there[wanted].size = wanted, places[index], BYTES
                wanted = wanted + 1
            end
        end
        while done < wanted do
            here[0].address, here[0].size = words_address + BYTES * done, BYTES * (wanted - done)
            local got = C.sampler_read_memory(pid, here, 1, there + done, wanted - done, 0)
            done = done + math.floor(math.max(0, got) / BYTES)
            if done < wanted then
                memory.note_unreadable(tonumber(there[done].address), BYTES)
                ffi.fill(words + 4 * done, BYTES)
            end
            done = done + 1
        end
    end

    -- The first or the second pointer at a place, as `memory.u64` gives it.
    function probes.word(index, word)
        if slots[index] == CACHED then
            return memory.u64(places[index] + 8 * word)
        end
        local at = 4 * slots[index] + 2 * word
        return pointer_of(words[at], words[at + 1])
    end

    return probes
end
