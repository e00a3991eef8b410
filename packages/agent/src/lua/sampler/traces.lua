-- Tells where in Lua a piece of compiled code is. A trace keeps a snapshot for each of its exits, which holds the pc
-- of every function that it has inlined there.

local bit = require('bit')
local linux = require('ljprof.sampler.linux')
local new_trace_lines = require('ljprof.sampler.jit.trace_lines')

local SNAPSHOT_SIZE, SNAP_FRAME, SNAP_CONTINUATION, CONTINUATION = 12, 0x10000, 0x20000, 2
-- In a snapshot: the number of its first instruction, and the offset of its machine code.
local INSTRUCTION_AT, CODE_AT = 4, 6
-- After the address of a trace's code comes the offset of its loop.
local LOOP_AT = 8
local IR_SIZE, OPCODE_AT, LAST_IR_TEST = 8, 5, 9
local LAST_COMPARISON, JMP, FORL, JITERL = 15, 88, 79, 84
local MOST_TRACES, MOST_INSTRUCTIONS, STUB_SIZE, STUBS_IN_GROUP = 65536, 20000, 4, 32
-- Listing all traces may take this share of the sampler's time.
local SCAN_SHARE = 0.02

return function(memory, layout, objects)
    local u8, u16, u32, u64, R = memory.u8, memory.u16, memory.u32, memory.u64, layout.trace
    local traces, starts, scan_due = {}, {}, 0
    local frames_between = new_trace_lines(memory, layout, objects)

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

    -- The nearest exit but `except` from `ip` in a `direction`, if any. Then the address where the search ended.
    local function exit_from(trace, ip, direction, except)
        local code, size = u64(trace + R.code), u32(trace + R.code_size)
        local limit = direction > 0 and code + size - 5 or code
        for at = ip, limit, direction do
            local exit = exit_at(at, code, size)
            if exit and exit ~= except then
                return exit, at
            end
        end
        return nil, limit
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

    local function first_instruction(trace, index)
        local snapshot = snapshot_of(trace, index)
        return u16(snapshot and snapshot + INSTRUCTION_AT or trace + R.snapshot_count + 2)
    end

    -- A number may have to be converted first.
    local function starts_with_test(trace, index)
        local ir = u64(trace + R.ir) + IR_SIZE * first_instruction(trace, index)
        return index > 0 and math.min(u8(ir + OPCODE_AT), u8(ir + IR_SIZE + OPCODE_AT)) <= LAST_IR_TEST
    end

    -- The first snapshot that may be in force at `ip`, and the one after the last, which is their count at the end.
    -- Then the addresses of their code. Older releases do not note those, so the jumps to the exits must tell.
    local function snapshots_round(trace, ip)
        local code, count = u64(trace + R.code), u16(trace + R.snapshot_count)
        if not is_old(trace) then
            local index = last_with(trace, CODE_AT, ip - code)
            local following = snapshot_of(trace, index + 1)
            local to = following and u16(following + CODE_AT) or u32(trace + R.code_size)
            return index, index + 1, code + u16(snapshot_of(trace, index) + CODE_AT), code + to
        end
        local first, from = exit_from(trace, ip, -1)
        local limit, to = exit_from(trace, ip + 1, 1)
        if first and not starts_with_test(trace, first) or first == limit then
            first, from = exit_from(trace, from, -1, first)
            first = first and first + 1
        end
        if limit and (limit == first or not starts_with_test(trace, limit)) then
            limit, to = exit_from(trace, to, 1, limit)
        end
        first = math.min(first or 0, count - 1)
        return first, math.max(first + 1, math.min(limit or count, count)), from, to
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

    -- The innermost frame `is_test` if the snapshot was taken for one. An exit to where a branch starts can also be
    -- that of a side trace's start, or follow a store.
    local function frames_where_taken(trace, index)
        local frames = frames_of(trace, index)
        local top = frames and frames[1]
        if top and top.pc ~= top.exit + 4 and u8(top.pc - 4) <= LAST_COMPARISON then
            top.is_test = starts_with_test(trace, index)
            top.pc = top.is_test and top.pc or top.exit + 4
        end
        return frames
    end

    -- The frames at `ip`, innermost first. Nil if they cannot be read. The last is the function at the trace's base, or
    -- as many callers above it as the second result says. A frame's `exit` is where the interpreter would go on.
    -- `callee` names the C function that the trace has called there, if any.
    function traces.frames_at(global, state, ip, callee)
        local trace = trace_at(global, state, ip)
        if not trace then
            return nil
        end
        -- The time is that of the instruction which has just ended.
        ip = math.max(ip - 1, u64(trace + R.code))
        local snapshots, first, limit, from, to = {}, snapshots_round(trace, ip)
        for index = first, limit do
            -- After the last snapshot, a loop goes back to where the trace started.
            local number = snapshot_of(trace, index) and index or u32(trace + R.code + LOOP_AT) > 0 and 0
            local frames = number and frames_where_taken(trace, number)
            if frames then
                table.insert(snapshots, frames)
            elseif index == first then
                return nil
            end
        end
        return frames_between(snapshots, (ip - from) / math.max(1, to - from), callee), 0
    end

    -- The trace at `ip`, the first instruction that `ip` may be in, the limit after the last, and whether it is in the
    -- trace's loop. A step of the collector is for the whole loop, or for all that comes before.
    function traces.instructions_at(global, state, ip)
        local trace = trace_at(global, state, ip)
        if trace then
            local first, limit, loop = 0, math.huge, u32(trace + R.code + LOOP_AT)
            if state ~= layout.gc_state then
                first, limit = snapshots_round(trace, ip)
            end
            local is_in_loop = loop > 0 and ip >= u64(trace + R.code) + loop
            return trace, first_instruction(trace, first), first_instruction(trace, limit), is_in_loop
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
