-- The requests of queue_at_lock.lua among 10,000 other fibers. 7,000 have nothing to do. The other 3,000 poll, and
-- spend 3/4 of their time in `rest` and 1/4 in `fetch`.
local fiber = require('fiber')
local incident = dofile((arg[2]:gsub('crowd', 'queue_at_lock')))
local start, closing = incident.start, fiber.cond()

local function subscriber()
    closing:wait()
    return true
end

-- Each poller keeps to its own phase of a cycle of two seconds, however late it wakes.
local function rest(phase)
    fiber.sleep(1.5 - (fiber.clock() + phase) % 2)
    return true
end

local function fetch(phase)
    fiber.sleep(2 - (fiber.clock() + phase) % 2)
    return true
end

local function poller(phase)
    while ((fiber.clock() + phase) % 2 < 1.5 and rest or fetch)(phase) do end
end

function incident.start()
    start()
    for _ = 1, 6800 do
        fiber.create(subscriber)
    end
    for index = 1, 3000 do
        fiber.create(poller, index / 1500)
    end
    fiber.sleep(2)
end

return incident
