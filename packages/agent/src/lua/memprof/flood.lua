-- Stops memprof's symbol flood. On Linux memprof writes every C symbol again before each event from a C
-- function, unless its count of loaded libraries equals the loader's. It never updates that count, so we do.

local BUFFER_SIZE = require('ljprof.memprof.state').BUFFER_SIZE

local SYMTAB_WITH_C_SYMBOLS = 3
local MOST_EVENT_BYTES = 4096

local flood = {}

-- Makes one event in a C function, and tells whether symbols came with it. On a fast function's events memprof
-- names the caller, so that is pcall and not this function. Nothing between the two readings lets the collector
-- run, whose frees would look like symbols: a table that grows does not, and neither does reading a number.
function flood.is_on(state)
    local out, growing = state.out, {}
    local before = out.position_low
    pcall(rawset, growing, true, true)
    return (out.position_low - before) % BUFFER_SIZE > MOST_EVENT_BYTES
end

-- `head` is the start of the dump, and `count_loads` reads the loader's count. Returns nil if the flood cannot be
-- stopped, and else a table with `tend`, to call now and then, and `undo`, to call when memprof has stopped.
function flood.stop(state, head, count_loads)
    local loads, version = count_loads(), head:match('^ljs.') and head:byte(4)
    -- Before there were C symbols, there was no count: that memory is another variable's.
    if version and (version < SYMTAB_WITH_C_SYMBOLS or state.loads == loads) then
        return { tend = function() end, undo = function() end }
    elseif version ~= SYMTAB_WITH_C_SYMBOLS or state.loads ~= 0 then
        return nil
    end

    -- With the count left set, the next recording would have no C symbols at all.
    local function undo()
        state.loads = 0
    end
    -- A library that is loaded meanwhile brings the flood back.
    local function tend()
        local now = count_loads()
        if now ~= loads then
            flood.is_on(state) -- So that the new library's symbols are written.
            loads, state.loads = now, now
        end
    end
    state.loads = loads
    if flood.is_on(state) then
        return undo()
    end
    return { tend = tend, undo = undo }
end

return flood
