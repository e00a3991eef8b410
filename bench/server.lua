-- Serves requests flat out, and notes the longest wait between two. Run from test-data/workloads/tarantool.
local clock, fiber = require('clock'), require('fiber')
local dir = assert(arg[1])
local service = require('desk.service')

local cfg = {wal_mode = 'none', memtx_dir = dir, wal_dir = dir, vinyl_dir = dir, log_level = 3}
if box.internal.feedback_daemon ~= nil then
    cfg.feedback_enabled = false
end
box.cfg(cfg)
service.open()

local served, waited, longest, is_resting = 0, 0, 0, false
-- Gives the requests and the waits between them so far, the time, the thread's CPU, and the longest wait since the
-- last call.
rawset(_G, 'reading', function()
    local result = {served = served, waited = waited, time = clock.monotonic(), cpu = clock.thread(), pause = longest}
    longest = 0
    return result
end)

rawset(_G, 'rest', function()
    is_resting = true
end)

fiber.create(function()
    while not is_resting do
        served = served + 1
        service.handle(served)
        local before = clock.monotonic()
        fiber.yield()
        local wait = clock.monotonic() - before
        waited, longest = waited + wait, math.max(longest, wait)
    end
end)
require('console').listen('unix/:' .. dir .. '/console.sock')
