-- A server that often sleeps. Its calls of `quick` are over in 30 microseconds, and a fiber does `tidy` for 2 ms at a time.
-- truth() gives the milliseconds of CPU that each has taken since the last call.
local clock, fiber = require('clock'), require('fiber')

local spent = {quick = 0, tidy = 0}

local function work(name, seconds)
    local start = clock.thread()
    local stop = clock.monotonic() + seconds
    while clock.monotonic() < stop do end
    spent[name] = spent[name] + 1000 * (clock.thread() - start)
end

local function quick()
    work('quick', 30e-6)
end

local function tidy()
    while true do
        work('tidy', 0.002)
        fiber.sleep(0.01 + 0.02 * math.random())
    end
end

return {
    start = function()
        rawset(_G, 'quick', quick)
        fiber.create(tidy)
    end,
    truth = function()
        local result = spent
        spent = {quick = 0, tidy = 0}
        return result
    end,
    clients = 1,
    client = function(server)
        server:call('quick')
    end,
}
