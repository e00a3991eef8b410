-- Each call of `save` writes 20 rows, one after another, and then sleeps. A wait for the WAL takes some 50 microseconds.
-- truth() gives the share of the calls' time that the writes have taken since the last call.
local clock, fiber = require('clock'), require('fiber')

local writing, all = 0, 0

local function prepare()
    local stop = clock.monotonic() + 20e-6
    while clock.monotonic() < stop do end
end

local function save()
    local start = clock.monotonic()
    for id = 1, 20 do
        prepare()
        local before = clock.monotonic()
        box.space.ORDERS:replace{id, 0}
        writing = writing + clock.monotonic() - before
    end
    fiber.sleep(0.001)
    all = all + clock.monotonic() - start
end

return {
    start = function()
        rawset(_G, 'save', save)
    end,
    truth = function()
        local share = all > 0 and writing / all or 0
        writing, all = 0, 0
        return {writing = share}
    end,
    clients = 1,
    client = function(server)
        server:call('save')
    end,
}
