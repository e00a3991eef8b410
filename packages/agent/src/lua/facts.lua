-- What the process that runs the agent says of itself.

local jit = require('jit')

local TARANTOOL = rawget(_G, '_TARANTOOL')

local facts = { version = TARANTOOL and 'Tarantool ' .. TARANTOOL or jit.version }

function facts.is_configured()
    return TARANTOOL ~= nil and type(box.cfg) == 'table'
end

-- What `read` gives, unless it raises an error, as much of `box` does while a server starts.
local function from_box(read)
    local ok, value = pcall(read)
    return facts.is_configured() and ok and value or nil
end

function facts.instance()
    return from_box(function()
        return type(box.info.name) == 'string' and box.info.name or box.cfg.custom_proc_title
    end)
end

-- How many requests have come over iproto.
function facts.requests()
    return from_box(function()
        return tonumber(box.stat.net().REQUESTS.total)
    end)
end

function facts.lua_heap()
    return collectgarbage('count') * 1024
end

function facts.arenas()
    return from_box(function()
        return tonumber(box.slab.info().arena_used + box.runtime.info().used)
    end)
end

function facts.resident(system)
    local kibibytes = (system.read_file('/proc/self/status', 4096) or ''):match('VmRSS:%s*(%d+)')
    return kibibytes and 1024 * kibibytes
end

-- fiber.info() holds the thread for 3 ms for each thousand fibers, so past this many they are not counted.
local MOST_FIBERS, MOST_REGISTRY_SLOTS = 10000, 3 * 10000

function facts.fibers(system)
    -- Each fiber that runs Lua has an entry or two in the registry's array.
    if not system.fiber or #debug.getregistry() > MOST_REGISTRY_SLOTS then
        return nil
    end
    local count = 0
    for _, fiber in pairs(system.fiber.info({ backtrace = false })) do
        count = count + (fiber.name == 'ljprof' and 0 or 1)
    end
    return count <= MOST_FIBERS and count or nil
end

return facts
