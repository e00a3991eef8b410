-- A server to record from outside, under one of several loads. Run from this directory:
--   tarantool served.lua DIR errors|sort|desk [FAULT,...]
-- It listens on DIR/console.sock. `errors` and `sort` are the programs that crash sysprof.
local fiber, fio = require('fiber'), require('fio')
local dir, load, fault_names = assert(arg[1]), assert(arg[2]), arg[3] or ''

for _, file in ipairs(fio.glob('desk/*.lua')) do
    package.preload['desk.' .. fio.basename(file, '.lua')] = assert(loadfile(file))
end

local cfg = {wal_mode = 'none', memtx_dir = dir, wal_dir = dir, vinyl_dir = dir, log_level = 3}
if box.internal.feedback_daemon ~= nil then
    cfg.feedback_enabled = false
end
box.cfg(cfg)

local LOADS = {}

function LOADS.errors()
    return function()
        for _ = 1, 100 do
            pcall(error, 'no such ticket')
        end
    end
end

function LOADS.sort()
    return function()
        local numbers = {}
        for i = 1, 500 do
            numbers[i] = math.random(1000)
        end
        table.sort(numbers, function(a, b) return a > b end)
    end
end

function LOADS.desk()
    local service, faults = require('desk.service'), require('desk.faults')
    local chosen = {}
    for name in fault_names:gmatch('[^,]+') do
        chosen[#chosen + 1] = assert(faults[name], name)
    end
    service.open()
    return function(n)
        service.handle(n)
        for i = 1, #chosen do
            chosen[i](n, 1)
        end
        if n % 10 == 0 then
            fiber.sleep(0.002)
        end
    end
end

local handle = LOADS[load]()
rawset(_G, 'served', 0)
fiber.create(function()
    fiber.name(load)
    for n = 1, math.huge do
        handle(n)
        rawset(_G, 'served', n)
        fiber.yield()
    end
end)
require('console').listen('unix/:' .. dir .. '/console.sock')
