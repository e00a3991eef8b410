-- Decides whom a tick in the collector is to blame on. It is reported at the next instruction that the interpreter
-- runs, so the one before that took the step, unless compiled code or another fiber came between.

local util = require('jit.util')
local bytecode = require('ljprof.in_process.bytecode')
local gc_debt = require('ljprof.gc_debt')
local gc_state = require('ljprof.gc_state')

local LATE = '[gc late]'
-- These take one step at most. Compiled code leaves off only at a branch, after a store, or after a call.
local ALLOCATES = { TNEW = true, TDUP = true, CAT = true, FNEW = true }
-- While a large block is filled, other ticks see its debt. With more of those than this for each tick in the collector,
-- large blocks are common.
local MOST_DEBT_SEEN = 0.03

local function new_judge()
    local read_debt = assert(gc_state.of(coroutine.create(print)).debt, 'the collector has an unknown layout')
    local in_collector, debts_seen = 0, 0

    local function judge(last, ticks, is_same_fiber, is_in_debt)
        local func, index = last.func, last.index
        if not last.has_run then
            return LATE
        end
        local op, _, results = bytecode.decode(util.funcbc(func, index))
        local line = util.funcinfo(func, index).currentline
        -- Compiled code leaves a call to the interpreter if any number of results goes on, and more than one covers
        -- the sign that it made the call itself.
        local is_call = bytecode.CALLS[op] and (results == 0 or results == 1) and is_same_fiber
        if is_call and bytecode.callee_name(func, index) == 'collectgarbage' then
            return nil, line, 'collectgarbage'
        elseif not is_call and not ALLOCATES[op] then
            return LATE, is_same_fiber and index > 0 and 0 or nil
        elseif not is_call and ticks > 1 then
            -- The ticks that fall in a finalizer are added to another.
            return LATE, line
        end
        -- A call may take many steps, and so pay off another's debt before it returns.
        local may_have_paid = is_call and debts_seen > MOST_DEBT_SEEN * in_collector
        return is_in_debt and gc_debt.MARKER or may_have_paid and LATE or nil, line
    end

    return function(last, ticks, state, is_same_fiber, is_in_debt)
        if state == 'G' then
            in_collector = in_collector + 1
            return judge(last, ticks, is_same_fiber, is_in_debt)
        end
        debts_seen = debts_seen + (is_in_debt and 1 or 0)
        if state == 'I' and last.has_run and ALLOCATES[bytecode.decode(util.funcbc(last.func, last.index))] then
            return gc_debt.SIGHTING, util.funcinfo(last.func, last.index).currentline
        end
    end, function()
        return read_debt() >= gc_debt.STEP_BYTES
    end
end

-- Returns two functions. The first is told of every tick. For one in the collector it gives the marker that keeps the
-- blame off its stack, if any; the line that took the step, or 0 if only its function is known; and the builtin that
-- it called, if that is `collectgarbage`. For one in an instruction that allocates it gives a marker and the line too.
-- The second gives the first's last argument, and must be called before anything is allocated.
-- Without `knows_instructions` no tick has its `last` instruction, and none is blamed.
return function(knows_instructions)
    if knows_instructions then
        local is_known, judge, is_in_debt = pcall(new_judge)
        if is_known then
            return judge, is_in_debt
        end
    end
    return function(_, _, state)
        return state == 'G' and LATE or nil
    end, function() end
end
