-- Decodes the snapshots of a trace. It keeps one for each of its exits, which holds the pc of every function that it
-- has inlined there.

local bit = require('bit')
local Bytecode = require('ljprof.sampler.jit.bytecode')
local new_exit_finder = require('ljprof.sampler.jit.exits')

local OP = Bytecode.OP
local SNAPSHOT_SIZE, SNAP_FRAME, SNAP_CONTINUATION, CONTINUATION = 12, 0x10000, 0x20000, 2
-- In a snapshot: the number of its first instruction, and the offset of its machine code.
local INSTRUCTION_AT, CODE_AT = 4, 6
-- After the address of a trace's code comes the offset of its loop.
local LOOP_AT = 8
local MOST_LOOKS_AHEAD = 8

return function(memory, layout, objects, IR)
    local u8, u16, u32, u64, R = memory.u8, memory.u16, memory.u32, memory.u64, layout.trace
    local snapshots, exit_from = {}, new_exit_finder(memory, layout)

    function snapshots.count(trace)
        return u16(trace + R.snapshot_count)
    end

    -- The address of a snapshot. Past the last one, it is nil.
    local function snapshot_of(trace, index)
        return index < snapshots.count(trace) and u64(trace + R.snapshots) + SNAPSHOT_SIZE * index or nil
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

    -- The index of the snapshot for an instruction of the IR.
    function snapshots.in_force_at(trace, instruction)
        return last_with(trace, INSTRUCTION_AT, instruction)
    end

    -- The first instruction of the IR that a snapshot is for. Past the last snapshot, it is the IR's limit.
    function snapshots.start_of(trace, index)
        local snapshot = snapshot_of(trace, index)
        return snapshot and u16(snapshot + INSTRUCTION_AT) or IR.limit(trace)
    end

    -- The address of the machine code of the trace's loop, if it has one.
    function snapshots.loop_of(trace)
        local offset = u32(trace + R.code + LOOP_AT)
        return offset > 0 and u64(trace + R.code) + offset or nil
    end

    -- Whether a snapshot was taken for a test of the program's, and not for the compiler's own checks. Its test may
    -- follow a conversion. The compiler's checks compare functions, or come with other guards.
    local function is_of_test(trace, index)
        local ir, first, found = IR.of(trace), snapshots.start_of(trace, index), false
        for number = first, index > 0 and snapshots.start_of(trace, index + 1) - 1 or -1 do
            local kind, is_guard = IR.type_of(ir, number)
            if is_guard and (IR.decode(ir, number) > IR.OP.LAST_TEST or kind == objects.FUNCTION) then
                return false
            end
            found = found or is_guard and number <= first + 1
        end
        return found
    end

    -- The first snapshot that may be in force at `ip`, and the one after the last, which is their count at the end.
    -- Then the addresses of their code. Older releases do not note those, so the jumps to the exits must tell.
    function snapshots.round(trace, ip)
        local code, count = u64(trace + R.code), snapshots.count(trace)
        if not is_old(trace) then
            local index = last_with(trace, CODE_AT, ip - code)
            local following = snapshot_of(trace, index + 1)
            local to = following and u16(following + CODE_AT) or u32(trace + R.code_size)
            return index, index + 1, code + u16(snapshot_of(trace, index) + CODE_AT), code + to
        end
        local first, from = exit_from(trace, ip, -1)
        local limit, to = exit_from(trace, ip + 1, 1)
        if first and not is_of_test(trace, first) or first == limit then
            first, from = exit_from(trace, from, -1, first)
            first = first and first + 1
        end
        if limit and (limit == first or not is_of_test(trace, limit)) then
            limit, to = exit_from(trace, to, 1, limit)
        end
        first = math.min(first or 0, count - 1)
        return first, math.max(first + 1, math.min(limit or count, count)), from, to
    end

    -- With GC64 the links of frames are constants of the trace, which the entries for their slots refer to.
    local function links_in_slots(trace, map, slots)
        local pcs, ir, last =
            { math.floor(u32(map + 4 * slots) / 256) + u32(map + 4 * slots + 4) * 2 ^ 24 }, IR.of(trace), nil
        for index = slots - 1, 0, -1 do
            local entry = u32(map + 4 * index)
            if bit.band(entry, SNAP_FRAME + SNAP_CONTINUATION) ~= 0 and bit.rshift(entry, 24) > 1 then
                local link = IR.wide_value(ir, bit.band(entry, 0xffff))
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

    -- The pcs of the tests with a branch that starts at `exit`, the last first. The end of a loop counts as one.
    local function tests_before(prototype, exit)
        local code, count = prototype + layout.prototype.size, u32(prototype + layout.prototype.instructions)
        if exit > code + 4 and u8(exit - 4) >= OP.FORL and u8(exit - 4) <= OP.JITERL then
            return { exit }
        end
        local tests = {}
        for at = code + 4 * math.min(count - 1, Bytecode.MOST_INSTRUCTIONS), code + 8, -4 do
            local is_test = u8(at) == OP.JMP and u8(at - 4) <= OP.LAST_TEST
            tests[#tests + 1] = is_test and (at + 4 == exit or Bytecode.target_at(memory, at) == exit) and at or nil
        end
        return tests
    end

    -- The exit of a test is on the branch which compiled code does not take, so this moves the innermost frame to the
    -- test itself. Nested tests may share an exit, and then it is the last one before the next snapshot.
    local function move_to_test(trace, index, frames, looks)
        local top = frames[1]
        local tests = tests_before(top.prototype, top.exit)
        local following = tests[2] and looks < MOST_LOOKS_AHEAD and snapshots.frames_of(trace, index + 1, looks + 1)
        local same = following and following[#following - #frames + 1]
        top.pc, top.is_test = tests[1] or top.pc, tests[1] ~= nil
        for _, test in ipairs(same and same.prototype == top.prototype and tests or {}) do
            if test < same.pc then
                top.pc = test
                break
            end
        end
    end

    -- The frames of a snapshot, innermost first; nil if there is none, or if it cannot be read. A frame's `exit` is
    -- where the interpreter would go on. The innermost `is_test` if the snapshot was taken for one.
    function snapshots.frames_of(trace, index, looks)
        local snapshot, following = snapshot_of(trace, index), snapshot_of(trace, index + 1)
        if not snapshot then
            return nil
        end
        local map, slots, frames = u64(trace + R.map), u8(snapshot + (is_old(trace) and 8 or 10)), {}
        local from, to = map + 4 * u32(snapshot), map + 4 * u32(following or trace + R.map_size)
        local pcs = layout.is_gc64 and links_in_slots(trace, from, slots) or links_after_slots(from + 4 * slots, to)
        for depth, pc in ipairs(pcs) do
            local prototype = objects.prototype_at(depth == 1 and pc + 4 or pc)
            -- A trace may end in a call of a builtin, whose one instruction is in no prototype.
            if not prototype and (depth > 1 or #pcs == 1) then
                return nil
            end
            frames[#frames + 1] = prototype and { prototype = prototype, pc = depth == 1 and pc + 4 or pc, exit = pc }
        end
        if frames[1] and #frames == #pcs and is_of_test(trace, index) then
            move_to_test(trace, index, frames, looks or 0)
        end
        return frames[1] and frames
    end

    return snapshots
end
