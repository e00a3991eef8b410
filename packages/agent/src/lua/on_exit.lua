-- Calls `step`, which must not yield, when the program ends. Returns the function that cancels that.

local function on_shutdown(finish)
    local is_running = false
    local function trigger()
        is_running = true
        finish()
    end
    box.ctl.on_shutdown(trigger)
    return function()
        -- A trigger cannot be removed while it runs.
        return is_running or box.ctl.on_shutdown(nil, trigger)
    end
end

-- At the end of its script LuaJIT runs all finalizers, but os.exit() runs none.
local function on_close_or_exit(finish)
    local sentinel, exit, registry = newproxy(true), os.exit, debug.getregistry()
    local function finish_and_exit(...)
        finish()
        return exit(...)
    end
    getmetatable(sentinel).__gc = finish
    registry[sentinel] = true
    rawset(os, 'exit', finish_and_exit)
    return function()
        registry[sentinel] = nil
        return os.exit == finish_and_exit and rawset(os, 'exit', exit)
    end
end

return function(step)
    local has_triggers = rawget(_G, '_TARANTOOL') and box.ctl and box.ctl.on_shutdown
    local remove = (has_triggers and on_shutdown or on_close_or_exit)(function()
        return step and pcall(step)
    end)
    return function()
        step = nil
        remove()
    end
end
