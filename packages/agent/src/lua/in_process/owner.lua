-- Decides whether a tick of jit.profile belongs to the stack that it is reported on. It is reported at the next
-- instruction that the interpreter runs, which may be in another function or in another fiber.

local arrival_at = require('ljprof.in_process.bytecode').arrival_at

local getinfo = debug.getinfo

local MOST_LEVELS = 100

-- The innermost Lua frame from `first` outwards that compiled code cannot have begun.
local function level_before_trace(thread, first, may_be_called)
    for level = first, MOST_LEVELS do
        local info = getinfo(thread, level, 'fS')
        if not info or info.linedefined >= 0 and not may_be_called(info.func) then
            return info and level
        end
    end
end

-- Returns the level of `thread` from which the stack is the tick's, and that frame's line if it is not the current
-- one; or nil. `is_same_fiber` says that this fiber is known to have run since the last tick. `step_line` is the line
-- that is known to have taken the collector's step, if any, or 0 for some line of the innermost function.
-- `may_be_called` says whether compiled code calls a function.
return function(thread, state, is_same_fiber, step_line, may_be_called)
    local top = getinfo(thread, 0, 'fSl')
    if not top or top.linedefined < 0 or top.source:find('^=ljprof/') then
        return nil
    elseif step_line then
        return 0, step_line
    end
    local call_line, is_start = arrival_at(top.func, top.currentline)
    local caller = is_start and getinfo(thread, 1, 'S')
    local is_called_from_c = is_start and not (caller and caller.linedefined >= 0)

    if state == 'I' then
        -- Newer releases leave this state set while no Lua runs.
        return (is_same_fiber or not is_called_from_c) and 0 or nil
    elseif not is_same_fiber then
        -- Both C and compiled code can yield before the interpreter runs again.
        return nil
    elseif state == 'N' or state == 'G' and not call_line then
        -- Compiled code has no place to stop, so the top is only where it left off.
        return level_before_trace(thread, caller and 1 or 0, may_be_called), 0
    elseif state ~= 'C' then
        return 0, state == 'G' and 0 or call_line
    elseif is_called_from_c then
        -- The tick was that of a C function which calls back, as gsub does; or else of the last request.
        return not call_line and getinfo(thread, 2, '') and 1 or nil
    end
    return call_line and 0, call_line
end
