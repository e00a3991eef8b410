-- A heap that changes as fast as it can: tables are cleared, rehashed and dropped, finalizers do the same, fibers come
-- and go, and the collector never rests. Only `steady` stays as it is.
--   tarantool churn.lua DIR
local ffi, fiber = require('ffi'), require('fiber')
local clear = require('table.clear')

local churn = {steady = {}, maps = {}, pool = {}, rounds = 0}
package.loaded.churn = churn
for id = 1, 100000 do churn.steady['k' .. id] = {id} end

local function give_back()
    churn.pool[#churn.pool + 1] = {}
    churn.pool['n' .. #churn.pool] = {}
    if #churn.pool > 3000 then clear(churn.pool) end
    churn.maps[math.random(8)] = nil
end

local function descend(depth, ...)
    local mine = {depth}
    if depth > 0 then return (descend(depth - 1, mine)), ... end
    fiber.yield()
end

local function change(map, round)
    local choice = math.random(20)
    if choice == 1 then
        clear(map)
    elseif choice == 2 then
        for key in pairs(map) do map[key] = nil end
    end
    for index = 1, 500 do
        map[index % 2 == 0 and #map + 1 or round .. ' ' .. index] = {function() return index end, index + 0ULL}
    end
end

collectgarbage('setpause', 100)
fiber.create(function()
    for round = 1, math.huge do
        local slot = math.random(8)
        churn.maps[slot] = churn.maps[slot] or {}
        change(churn.maps[slot], round)
        if round % 20 == 0 then ffi.gc(ffi.new('int[1]'), give_back) end
        fiber.new(descend, math.random(300))
        churn.rounds = round
        fiber.sleep(0)
    end
end)
fiber.create(function()
    fiber.sleep(300)
    os.exit(0)
end)
require('console').listen('unix/:' .. arg[1] .. '/console.sock')
