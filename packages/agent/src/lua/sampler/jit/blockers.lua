-- Tells why an instruction runs interpreted. The compiler keeps the reasons of its last failures, but not their
-- places. Those follow from the bytecode, and from what the samples show to have run and to have been called.
--
-- A `fn` is what `sightings.lua` keeps of a function. A blocker has a `cause`, the `fn` and `index` of the instruction
-- to blame, a `detail`, and `is_recorded` if the compiler itself says so. docs/jit.md lists the causes.

local OP = require('ljprof.sampler.jit.bytecode').OP

local LOOP_LINK, STITCH_LINK, MOST_DEPTH, MOST_STITCHES, MOST_TRIED = 2, 8, 6, 50, 8
-- The penalty after which a region is blacklisted, and that after its third failure.
local LAST_PENALTY, REPEATED_PENALTY = 29990, 288
-- With fewer samples in a region, a line of it that uses the FFI may have gone unseen.
local LEAST_SAMPLES_FOR_FFI = 20

-- The reasons that only pass on the fault of some instruction, inner loop or callee.
local HAS_CULPRIT = {
    ['NYI: bytecode'] = true,
    ['blacklisted'] = true,
    ['inner loop in root trace'] = true,
    ['JIT compilation disabled for function'] = true,
}
local IS_OF_FFI = { ['NYI: unsupported C type conversion'] = true, ['NYI: unsupported C function type'] = true }
-- LuaJIT also says this of a function with no loop, if a builtin returns in its place.
local LEAVES_LOOP = 'leaving loop in root trace'
-- LuaJIT also says this of any trace that a finalizer happens to interrupt.
local INTERRUPTED = 'error thrown or hook called during recording'

local function blocker(cause, fn, index, is_recorded, detail)
    return { cause = cause, fn = fn, index = index, is_recorded = is_recorded, detail = detail }
end

-- The instructions of a region that were seen to run, the most often first, and all their samples.
local function seen_in(fn, region)
    local seen, samples = {}, 0
    for index, count in pairs(fn.ran) do
        if index >= region.from and index <= region.to then
            seen[#seen + 1], samples = index, samples + count
        end
    end
    table.sort(seen, function(a, b)
        return fn.ran[a] > fn.ran[b] or fn.ran[a] == fn.ran[b] and a < b
    end)
    return seen, samples
end

return function(target, global, state, messages, sightings)
    local of_region, of_callee

    -- A flush or 64 other failures wipe the compiler's record, so it is remembered.
    local function reason_of(fn, region)
        local number, penalty = state.penalty(fn.code.address + 4 * region.head)
        local least = fn.code:status_of(region) == 'blacklisted' and LAST_PENALTY or REPEATED_PENALTY
        fn.reasons[region.head] = number and penalty >= least and number or fn.reasons[region.head]
        local message = messages.by_number[fn.reasons[region.head] or false]
        if message == INTERRUPTED and sightings.has_finalizers then
            return nil
        end
        return message and (message:gsub(' %%%a$', ''))
    end

    -- `...` compiles where the trace holds the call, where it gives a fixed number of values, and in select().
    local function never_compiled(code, region, index)
        local op, operands = code.op[index], code.d[index]
        if op == OP.FNEW or op == OP.UCLO then
            return op == OP.FNEW and 'closure' or 'upvalues'
        elseif op == OP.ISNEXT or op == OP.ITERN then
            return state.compiles_pairs() == false and 'pairs'
        end
        local may_be_select = code.op[index + 1] == OP.CALLM and code.d[index + 1] == 0x201
        return op == OP.VARG and region ~= code.whole and operands < 256 and not may_be_select and 'varargs'
    end

    -- The first thing that stops every trace through an instruction. What stops it in Tarantool's own code, such as its
    -- wrapper of pairs(), gives way to a later thing elsewhere.
    local function obstacle(fn, region, through, depth)
        local code, in_tarantool = fn.code, nil
        for _, index in ipairs(depth < MOST_DEPTH and code:unavoidable(region, through) or {}) do
            local cause, loop = never_compiled(code, region, index), code.loop_entered_at[index]
            local callee = sightings.callee(fn, index)
            local found = cause and blocker(cause, fn, index)
            if not found and loop and loop ~= region and code:status_of(loop) == 'blacklisted' then
                found = seen_in(fn, loop)[1] and of_region(fn, loop, loop.from, depth + 1)
            elseif not found and callee and callee ~= fn then
                found = callee.code.is_jit_off and blocker('calls-jit-off', fn, index) or of_callee(callee, depth + 1)
            end
            if found and (found.fn == fn or not found.fn.chunk:find('^@builtin/')) then
                return found
            end
            in_tarantool = in_tarantool or found
        end
        return in_tarantool
    end

    -- What stops a caller's trace. It is kept with the copy of the code, since many paths of calls may lead here.
    function of_callee(fn, depth)
        local code, whole = fn.code, fn.code.whole
        if code.stops_callers == nil then
            code.stops_callers = false
            code.stops_callers = code:status_of(whole) == 'blacklisted'
                    and of_region(fn, whole, seen_in(fn, whole)[1] or 0, depth)
                or obstacle(fn, whole, 0, depth)
                or false
        end
        return code.stops_callers
    end

    local function obstacle_on_any_path(fn, region, depth)
        for rank, index in ipairs((seen_in(fn, region))) do
            local found = rank <= MOST_TRIED and obstacle(fn, region, index, depth)
            if found then
                return found
            end
        end
    end

    -- The interpreter is slow at all that the FFI does, so the samples show each line that uses it.
    local function only_use_of_ffi(fn, region)
        local seen, samples = seen_in(fn, region)
        local only
        for _, index in ipairs(samples >= LEAST_SAMPLES_FOR_FFI and seen or {}) do
            local name = sightings.builtin(fn, index)
            local uses_ffi = name and fn.code.op[index] ~= OP.ITERC and (name == '' or name:find('^ffi%.'))
            if
                sightings.callee(fn, index)
                or uses_ffi and only and sightings.line(fn, only) ~= sightings.line(fn, index)
            then
                return nil
            end
            only = only or uses_ffi and index or nil
        end
        return only
    end

    -- Of a region that has no trace of its own.
    function of_region(fn, region, through, depth)
        local reason = reason_of(fn, region)
        -- Only the last failure is kept, and the last pass through any short loop leaves it.
        local may_hide_culprit = not reason or HAS_CULPRIT[reason] or reason == LEAVES_LOOP and region ~= fn.code.whole
        local found = may_hide_culprit and obstacle(fn, region, through, depth)
            or HAS_CULPRIT[reason]
                and reason ~= 'inner loop in root trace'
                and obstacle_on_any_path(fn, region, depth)
        local use = IS_OF_FFI[reason] and only_use_of_ffi(fn, region)
        return found
            or use and blocker('ffi', fn, use, false, reason)
            or reason == LEAVES_LOOP and region == fn.code.whole and blocker('tail-call', fn, region.head, false)
            or reason and blocker('abort', fn, region.head, true, reason)
            or fn.code:status_of(region) == 'blacklisted' and blocker('blacklisted', fn, region.head, true)
    end

    -- A trace ends at a call of a function that is not compiled, and links to the one that goes on after it.
    local function stitch(fn, index, trace)
        for _ = 1, MOST_STITCHES do
            local frames = trace
                and trace.link_type == STITCH_LINK
                and target.traces.frames_at(global, trace.number, trace.last_byte)
            if not frames then
                return nil
            end
            local caller, call = sightings.instruction_at(frames[1])
            local name, is_dead_end = caller and sightings.builtin(caller, call), trace.link == trace.number
            if name and (is_dead_end or caller == fn and sightings.line(fn, call) == sightings.line(fn, index)) then
                return blocker(
                    is_dead_end and 'after-stitch' or 'stitch',
                    caller,
                    call,
                    true,
                    name ~= '' and name or nil
                )
            end
            trace = not is_dead_end and state.trace(trace.link)
        end
    end

    local function of_compiled(fn, region, index)
        local code = fn.code
        local trace = state.trace(code.d[region.head])
        if not trace or trace.start ~= code.address + 4 * region.head then
            return nil
        end
        -- Where a trace goes round the whole loop, this release compiles all that the loop always does.
        local is_refuted = trace.link_type == LOOP_LINK and obstacle(fn, region, region.from, 0)
        local found = not is_refuted and obstacle(fn, region, index, 0) or stitch(fn, index, trace)
        if found or index == region.head or code:returns_at(index) or index == 1 and region == code.whole then
            -- The interpreter enters and leaves a trace at those instructions.
            return found
        elseif trace.side_traces >= state.parameter('maxside') then
            return blocker('side-traces', fn, region.head, false, tostring(state.parameter('maxside')))
        end
        return blocker('side-exit', fn, index, false)
    end

    return function(fn, index)
        local code = fn.code
        local region = code:region_of(index)
        if 2 * fn.while_off > fn.interpreted then
            return blocker('process-jit-off', fn, 0, true)
        elseif code.is_jit_off then
            return blocker('jit-off', fn, 0, true)
        elseif code:status_of(region) == 'compiled' then
            return of_compiled(fn, region, index)
        elseif code.op[region.head] == OP.ITERN and state.compiles_pairs() == false then
            return blocker('pairs', fn, region.from - 1)
        end
        return 2 * fn.in_finalizer > fn.interpreted and blocker('finalizer', fn, 0)
            or of_region(fn, region, index, 0)
            or code.op[region.head] >= OP.FUNCV and blocker('vararg-function', fn, 0)
            or blocker('unknown', fn, region.head)
    end
end
