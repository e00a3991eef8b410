-- Tells where in Lua a piece of compiled code is. A trace keeps a snapshot for each of its exits, which holds the pc
-- of every function that it has inlined there. Code with no exit of its own counts to the snapshot before it.

local bit = require('bit')
local linux = require('ljprof.sampler.linux')
local new_allocations = require('ljprof.sampler.allocations')

local SNAPSHOT_SIZE, SNAP_FRAME, SNAP_CONTINUATION, CONTINUATION = 12, 0x10000, 0x20000, 2
-- In a snapshot: the number of its first instruction, and the offset of its machine code.
local INSTRUCTION_AT, CODE_AT = 4, 6
local LAST_COMPARISON, JMP, FORL, JITERL = 15, 88, 79, 84
local MOST_TRACES, MOST_INSTRUCTIONS, STUB_SIZE, STUBS_IN_GROUP = 65536, 20000, 4, 32
-- Listing all traces may take this share of the sampler's time.
local SCAN_SHARE = 0.02

return function(memory, layout, objects)
    local u8, u16, u32, u64, R = memory.u8, memory.u16, memory.u32, memory.u64, layout.trace
    local traces, starts, scan_due, draw_allocation = {}, {}, 0, new_allocations(memory)

    local function holding(array, number, ip)
        local trace = objects.reference(array + number * layout.reference)
        local offset = objects.is(trace, objects.TRACE) and u16(trace + R.number) == number and ip - u64(trace + R.code)
        return offset and offset >= 0 and offset < u32(trace + R.code_size) and trace or nil
    end

    local function by_known_start(array, ip)
        local best
        for number, start in pairs(starts) do
            best = start <= ip and (not best or start > starts[best]) and number or best
        end
        return best and holding(array, best, ip)
    end

    -- The VM's state is the number of the running trace, but not in the collector. There it takes a list of them all.
    local function trace_at(global, state, ip)
        local array = u64(global + layout.global.traces)
        local trace = state > 0 and holding(array, state, ip) or by_known_start(array, ip)
        if trace or linux.now() < scan_due then
            return trace
        end
        local scan_start = linux.now()
        starts = {}
        for number = 1, math.min(u32(global + layout.global.traces + 12), MOST_TRACES) - 1 do
            local each = objects.reference(array + number * layout.reference)
            starts[number] = each ~= 0 and memory.uncached_u64(each + R.code) or nil
        end
        scan_due = scan_start + (linux.now() - scan_start) / SCAN_SHARE
        return by_known_start(array, ip)
    end

    -- The exit that the instruction at `at` may jump to. An exit's stub pushes its number, and jumps on.
    local function exit_at(at, code, size)
        local length = u8(at) == 0xe9 and 5 or u8(at) == 0x0f and bit.band(u8(at + 1), 0xf0) == 0x80 and 6
        local stub = length and at + length + memory.unaligned_i32(at + length - 4)
        if stub and (stub < code or stub >= code + size) and math.abs(stub - code) < 2 ^ 30 and u8(stub) == 0x6a then
            local number = u8(stub + 1)
            local common = stub + STUB_SIZE * (STUBS_IN_GROUP - number % STUBS_IN_GROUP) - 2
            return u8(common) == 0x6a and number + 256 * u8(common + 1) or nil
        end
    end

    -- Older releases do not note where a snapshot's code starts, so the exits round `ip` must tell. A step of the
    -- collector has one of its own.
    local function snapshot_by_exits(trace, ip, count, is_collecting)
        local code, size, before, after = u64(trace + R.code), u32(trace + R.code_size), nil, nil
        for at = ip - 1, code, -1 do
            before = exit_at(at, code, size)
            if before then
                break
            end
        end
        for at = ip, code + size - 5 do
            after = exit_at(at, code, size)
            if after then
                break
            end
        end
        return math.min(math.max(before or 0, is_collecting and after or (after or count) - 1), count - 1)
    end

    -- The index of the last snapshot whose field at `offset` is at most `value`.
    local function last_with(first, count, offset, value)
        local index = 0
        while index + 1 < count and u16(first + SNAPSHOT_SIZE * (index + 1) + offset) <= value do
            index = index + 1
        end
        return index
    end

    -- The address of the snapshot in force, the number of its entries for slots, and whether it is the last. In the
    -- collector it is that of an allocation, before which the trace may have returned from some functions.
    local function snapshot_at(trace, ip, is_collecting)
        local first, count = u64(trace + R.snapshots), u16(trace + R.snapshot_count)
        local is_old = u16(first + CODE_AT) ~= 0
        local index = is_old and snapshot_by_exits(trace, ip, count, is_collecting)
            or last_with(first, count, CODE_AT, ip - u64(trace + R.code))
        local allocation, returns
        if is_collecting then
            local from, limit = u16(first + SNAPSHOT_SIZE * index + INSTRUCTION_AT), u16(trace + R.snapshot_count + 2)
            allocation, returns = draw_allocation(u64(trace + R.ir), from, limit)
        end
        index = allocation and last_with(first, count, INSTRUCTION_AT, allocation) or index
        local snapshot = first + SNAPSHOT_SIZE * index
        return snapshot, u8(snapshot + (is_old and 8 or 10)), index == count - 1, returns or 0
    end

    -- With GC64 the links of frames are constants of the trace, which the entries for their slots refer to.
    local function links_in_slots(trace, map, slots)
        local pcs, ir, last =
            { math.floor(u32(map + 4 * slots) / 256) + u32(map + 4 * slots + 4) * 2 ^ 24 }, u64(trace + R.ir), nil
        for index = slots - 1, 0, -1 do
            local entry = u32(map + 4 * index)
            if bit.band(entry, SNAP_FRAME + SNAP_CONTINUATION) ~= 0 and bit.rshift(entry, 24) > 1 then
                local link = u64(ir + 8 * (bit.band(entry, 0xffff) + 1))
                local is_frame = bit.band(entry, SNAP_FRAME) ~= 0
                if is_frame and link % 4 == 0 or not is_frame and last and last % 8 == CONTINUATION then
                    table.insert(pcs, link)
                end
                last = is_frame and link or nil
            end
        end
        return pcs
    end

    local function links_after_slots(from, to)
        local pcs = {}
        for at = from, math.min(to, from + 1024) - 4, 4 do
            pcs[#pcs + 1] = u32(at) % 4 == 0 and u32(at) or nil
        end
        return pcs
    end

    -- A snapshot holds the instruction at which the interpreter would go on. For a test, that is on the branch
    -- which compiled code does not take, so this gives the test itself. It returns a pc, which is one further on.
    local function running_pc(prototype, next_instruction)
        local code, count = prototype + layout.prototype.size, u32(prototype + layout.prototype.instructions)
        local before = u8(next_instruction - 4)
        if next_instruction > code + 4 and before >= FORL and before <= JITERL then
            return next_instruction
        end
        for at = code + 4 * math.min(count - 1, MOST_INSTRUCTIONS), code + 8, -4 do
            if
                u8(at) == JMP
                and u8(at - 4) <= LAST_COMPARISON
                and (at + 4 == next_instruction or at + 4 + 4 * (u16(at + 2) - 0x8000) == next_instruction)
            then
                return at
            end
        end
        return next_instruction + 4
    end

    -- The frames at `ip`, innermost first. Nil if they cannot be read. The last is the function at the trace's base, or
    -- as many callers above it as the second result says.
    function traces.frames_at(global, state, ip)
        local trace = trace_at(global, state, ip)
        if not trace then
            return nil
        end
        local snapshot, slots, is_last, returns = snapshot_at(trace, ip, state == layout.gc_state)
        local map, frames = u64(trace + R.map), {}
        local from, to =
            map + 4 * u32(snapshot), map + 4 * u32(is_last and trace + R.map_size or snapshot + SNAPSHOT_SIZE)
        local pcs = layout.is_gc64 and links_in_slots(trace, from, slots) or links_after_slots(from + 4 * slots, to)
        for index, pc in ipairs(pcs) do
            local prototype = objects.prototype_at(index == 1 and pc + 4 or pc)
            -- A trace may end in a call of a builtin, whose one instruction is in no prototype.
            if not prototype and (index > 1 or #pcs == 1) then
                return nil
            end
            frames[#frames + 1] = prototype
                and { prototype = prototype, pc = index == 1 and running_pc(prototype, pc) or pc }
        end
        return frames, returns
    end

    return traces
end
