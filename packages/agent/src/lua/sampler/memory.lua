-- Reads another process's memory through a cache of pages. What is read while the thread is stopped stays in the
-- cache, so that it can be decoded after the thread has been let go. A page that cannot be read is zeros.

local bit, ffi = require('bit'), require('ffi')
local clear = require('table.clear')
local linux = require('ljprof.sampler.linux')
local new_probes = require('ljprof.sampler.probes')

local C, floor, pointer_of = linux.C, math.floor, linux.pointer_of

local PAGE, PAGES, USER_PAGES, EFAULT = 4096, 768, 2 ^ 35, 14
-- Added to a page's number as a key. LuaJIT does not compile access to a table whose keys are small whole
-- numbers far apart.
local HALF = 0.5

return function(pid)
    -- The first page of the store stays zeros.
    local store = ffi.new('uint8_t[?]', PAGES * PAGE)
    local words, store_address = ffi.cast('uint32_t *', store), tonumber(ffi.cast('uintptr_t', store))
    local here, there = ffi.new('sampler_span[1]'), ffi.new('sampler_span[1]')
    -- Where each page of the store is from.
    local sources = ffi.new('sampler_span[?]', PAGES)
    local offsets, used, memory = {}, 1, {}
    local probes = new_probes(pid, memory)
    memory.probes = probes

    local function copy(to, from, size)
        here[0].address, here[0].size, there[0].address, there[0].size = to, size, from, size
        return C.sampler_read_memory(pid, here, 1, there, 1, 0)
    end

    function memory.forget()
        clear(offsets)
        used, memory.has_overflowed = 1, false
    end

    local function fetch(first, count)
        if used + count > PAGES then
            memory.forget()
            memory.has_overflowed = true
        end
        local is_possible = first > 0 and first < USER_PAGES
        local got = is_possible and floor(copy(store_address + used * PAGE, first * PAGE, count * PAGE) / PAGE) or 0
        for page = first, first + got - 1 do
            offsets[page + HALF] = offsets[page + HALF] or used * PAGE
            sources[used].address, sources[used].size = page * PAGE, PAGE
            used = used + 1
        end
        offsets[first + HALF] = offsets[first + HALF] or 0
        return offsets[first + HALF], math.max(got, 0)
    end

    local function offset_of(address)
        local page = floor(address / PAGE)
        return (offsets[page + HALF] or fetch(page, 1)) + (address - page * PAGE)
    end

    -- Takes a range into the cache with one system call. Returns the copy, as words, and how many bytes it has.
    function memory.preload(from, to)
        local first = floor(from / PAGE)
        local count, start = math.max(1, math.min(floor((to - 1) / PAGE) - first + 1, PAGES / 4)), offsets[first + HALF]
        local got = 0
        while start and start > 0 and got < count and offsets[first + got + HALF] == start + got * PAGE do
            got = got + 1
        end
        if got < count then
            got = select(2, fetch(first, count))
            start = (used - got) * PAGE
        end
        local skipped = from - first * PAGE
        return words + (start + skipped) / 4, math.min(to - from, got * PAGE - skipped)
    end

    function memory.u8(address)
        return store[offset_of(address)]
    end

    function memory.u16(address)
        return store[offset_of(address)] + 256 * store[offset_of(address + 1)]
    end

    -- The address must be a multiple of 4.
    function memory.u32(address)
        return words[bit.rshift(offset_of(address), 2)]
    end

    function memory.i32(address)
        return bit.tobit(memory.u32(address))
    end

    function memory.unaligned_i32(address)
        return bit.tobit(memory.u16(address) + 65536 * memory.u16(address + 2))
    end

    function memory.u64(address)
        return pointer_of(memory.u32(address), memory.u32(address + 4))
    end

    function memory.double(address)
        return ffi.cast('double *', store + offset_of(address - address % 8))[0]
    end

    function memory.text(address, length)
        local pieces = {}
        while length > 0 do
            local size = math.min(length, PAGE - address % PAGE)
            pieces[#pieces + 1] = ffi.string(store + offset_of(address), size)
            address, length = address + size, length - size
        end
        return table.concat(pieces)
    end

    -- Reads past the cache, as far as it can.
    function memory.bytes(address, length)
        local buffer = ffi.new('uint8_t[?]', length)
        return ffi.string(buffer, math.max(0, copy(ffi.cast('uintptr_t', buffer), address, length)))
    end

    -- Reads the pages that are in the cache again, with one system call.
    function memory.refresh()
        here[0].address, here[0].size = store_address + PAGE, (used - 1) * PAGE
        if C.sampler_read_memory(pid, here, 1, sources + 1, used - 1, 0) ~= (used - 1) * PAGE then
            memory.forget()
        end
    end

    -- Whether the page of an address is in the cache.
    function memory.has(address)
        return offsets[floor(address / PAGE) + HALF] ~= nil
    end

    -- A range over two pages says nothing, since either may be the one that cannot be read.
    function memory.note_unreadable(address, length)
        if address % PAGE + length <= PAGE and not memory.has(address) then
            offsets[floor(address / PAGE) + HALF] = 0
        end
    end

    function memory.uncached_u64(address)
        probes.set(0, address)
        probes.read(1, true)
        return probes.word(0, 0)
    end

    -- The kernel checks our rights before it looks at the address, and they are those that ptrace needs.
    function memory.is_readable()
        return copy(store_address + PAGE, 0, 1) >= 0 or ffi.errno() == EFAULT
    end

    return memory
end
