-- Tells where in Lua a piece of compiled code is. A trace keeps a snapshot for each of its exits, which holds the pc
-- of every function that it has inlined there. Code with no exit of its own counts to the snapshot before it.

local bit = require('bit')
local linux = require('ljprof.sampler.linux')

local SNAPSHOT_SIZE, SNAP_FRAME, SNAP_CONTINUATION, CONTINUATION = 12, 0x10000, 0x20000, 2
-- In a snapshot: the number of its first instruction, and the offset of its machine code.
local INSTRUCTION_AT, CODE_AT = 4, 6
local LAST_COMPARISON, JMP, FORL, JITERL = 15, 88, 79, 84
local MOST_TRACES, MOST_INSTRUCTIONS, STUB_SIZE, STUBS_IN_GROUP = 65536, 20000, 4, 32
-- Listing all traces may take this share of the sampler's time.
local SCAN_SHARE = 0.02

return function(memory, layout, objects)
    local u8, u16, u32, u64, R = memory.u8, memory.u16, memory.u32, memory.u64, layout.trace
    local traces, starts, scan_due = {}, {}, 0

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

    -- Older releases do not note where a snapshot's code starts, so the exits round `ip` must tell.
    local function exits_round(trace, ip)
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
        return before or 0, after
    end

    -- The address of a snapshot. Past the last one, it is nil.
    local function snapshot_of(trace, index)
        return index < u16(trace + R.snapshot_count) and u64(trace + R.snapshots) + SNAPSHOT_SIZE * index or nil
    end

    local function is_old(trace)
        return u16(snapshot_of(trace, 0) + CODE_AT) ~= 0
    end

    -- The index of the last snapshot whose field at `offset` is at most `value`.
    local function last_with(trace, offset, value)
        local index = 0
        while snapshot_of(trace, index + 1) and u16(snapshot_of(trace, index + 1) + offset) <= value do
            index = index + 1
        end
        return index
    end

    -- The indexes of the snapshot that is likely in force at `ip`, and of the first and the last that may be.
    local function snapshots_at(trace, ip)
        if not is_old(trace) then
            local index = last_with(trace, CODE_AT, ip - u64(trace + R.code))
            return index, index, index
        end
        local count, before, after = u16(trace + R.snapshot_count), exits_round(trace, ip)
        local first = math.min(before, count - 1)
        local last = math.max(first, math.min(after or count, count))
        return math.max(first, last - 1), first, math.min(last, count - 1)
    end

    local function first_instruction(trace, index)
        local snapshot = snapshot_of(trace, index)
        return u16(snapshot and snapshot + INSTRUCTION_AT or trace + R.snapshot_count + 2)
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

    local function frames_of(trace, index)
        local snapshot, following = snapshot_of(trace, index), snapshot_of(trace, index + 1)
        local map, slots, frames = u64(trace + R.map), u8(snapshot + (is_old(trace) and 8 or 10)), {}
        local from, to = map + 4 * u32(snapshot), map + 4 * u32(following or trace + R.map_size)
        local pcs = layout.is_gc64 and links_in_slots(trace, from, slots) or links_after_slots(from + 4 * slots, to)
        for depth, pc in ipairs(pcs) do
            local prototype = objects.prototype_at(depth == 1 and pc + 4 or pc)
            -- A trace may end in a call of a builtin, whose one instruction is in no prototype.
            if not prototype and (depth > 1 or #pcs == 1) then
                return nil
            end
            frames[#frames + 1] = prototype
                and { prototype = prototype, pc = depth == 1 and running_pc(prototype, pc) or pc, exit = pc }
        end
        return frames
    end

    -- The frames at `ip`, innermost first. Nil if they cannot be read. The last is the function at the trace's base, or
    -- as many callers above it as the second result says. A frame's `exit` is where the interpreter would go on.
    function traces.frames_at(global, state, ip)
        local trace = trace_at(global, state, ip)
        return trace and frames_of(trace, (snapshots_at(trace, ip))), 0
    end

    -- The trace at `ip`, the first instruction that `ip` may be in, the limit after the last, and whether it is in the
    -- trace's loop. A step of the collector is for the whole loop, or for all that comes before.
    function traces.instructions_at(global, state, ip)
        local trace = trace_at(global, state, ip)
        if trace then
            local first, last, loop = 0, math.huge, u32(trace + R.code + 8)
            if state ~= layout.gc_state then
                first, last = select(2, snapshots_at(trace, ip))
            end
            local is_in_loop = loop > 0 and ip >= u64(trace + R.code) + loop
            return trace, first_instruction(trace, first), first_instruction(trace, last + 1), is_in_loop
        end
    end

    -- The frames of the snapshot that is in force at an instruction, those of the next, and the first's instruction.
    function traces.frames_round(trace, instruction)
        local index = last_with(trace, INSTRUCTION_AT, instruction)
        local next_frames = snapshot_of(trace, index + 1) and frames_of(trace, index + 1)
        return frames_of(trace, index), next_frames, first_instruction(trace, index)
    end

    return traces
end
