-- A store of COUNT records of four objects each, of which TURN are replaced in every turn of the event loop. So the
-- collector keeps freeing records, and new ones take their addresses. `truth()` is the store's size in bytes.
--   tarantool turnover.lua DIR COUNT TURN map|shards|users|rebuilt
local fiber = require('fiber')
local count, turn, kind = tonumber(arg[2]), tonumber(arg[3]), arg[4]
local serial = 10 ^ 9

local function record()
    serial = serial + 1
    return {name = 'name ' .. serial, roles = {serial}, flags = {}}
end

local function filled(length, make)
    local list = {}
    for index = 1, length do list[index] = make() end
    return list
end

local function records(length)
    return function() return filled(length, record) end
end

-- Each gives the store, and the function that replaces one record.
local kinds = {}

function kinds.map()
    return filled(count, record), function(store) store[math.random(count)] = record() end
end

function kinds.shards()
    local function replace(store) store[math.random(#store)][math.random(500)] = record() end
    return filled(count / 500, records(500)), replace
end

function kinds.users()
    local function replace(store) store[math.random(#store)][math.random(4)] = record() end
    return filled(count / 4, records(4)), replace
end

function kinds.rebuilt()
    local function replace(store)
        store.age = store.age + 1
        if store.age == count then store.age, store.current = 0, {rows = filled(count, record)} end
    end
    return {age = 0, current = {rows = filled(count, record)}}, replace
end

local function live_bytes()
    for _ = 1, 3 do collectgarbage() end
    return 1024 * collectgarbage('count')
end

local before = live_bytes()
local store, replace = kinds[kind]()
local bytes = live_bytes() - before
rawset(_G, 'store', store)
rawset(_G, 'truth', function() return bytes end)

fiber.create(function()
    while true do
        for _ = 1, turn do replace(store) end
        fiber.sleep(0.001)
    end
end)
fiber.create(function()
    fiber.sleep(300)
    os.exit(0)
end)
require('console').listen('unix/:' .. arg[1] .. '/console.sock')
