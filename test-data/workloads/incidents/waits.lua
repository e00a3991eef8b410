-- `save` waits for the WAL, and `forward` for a call over net.box. Beside them, four fibers keep the thread busy, and
-- each yields every millisecond.
local clock, fiber = require('clock'), require('fiber')
local peer

local function save(id)
    box.space.ORDERS:replace({id, 1})
    return true
end

local function lookup()
    fiber.sleep(0.02)
    return true
end

local function forward()
    peer:call('lookup')
    return true
end

local function crunch()
    while true do
        local stop = clock.thread() + 0.001
        while clock.thread() < stop do end
        fiber.yield()
    end
end

local calls = {'save', 'forward'}

return {
    start = function()
        peer = require('net.box').connect(box.cfg.listen, {user = 'ops', password = 'secret'})
        for name, procedure in pairs({save = save, lookup = lookup, forward = forward}) do
            rawset(_G, name, procedure)
        end
        for _ = 1, 4 do
            fiber.create(crunch)
        end
    end,
    clients = 2,
    client = function(server)
        local name = table.remove(calls)
        while server:call(name, {1}) do end
    end,
}
