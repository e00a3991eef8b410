-- Live data that never stays in one place. Each kind is a global with COUNT records of one object each, and moves them
-- every PERIOD seconds in a way of its own. Only `indexed` has any in two places, and only `queue` makes or drops any.
--   tarantool moving.lua DIR COUNT PERIOD [KIND]
local fiber = require('fiber')
local clear = require('table.clear')
local count, period = tonumber(arg[2]), tonumber(arg[3])

local function record(id)
    return {id, id, id, id, id, id, id, id}
end

-- With a `shift` of a half, the keys are those of a map.
local function records(shift)
    local list = {}
    for id = 1, count do list[id + (shift or 0)] = record(id) end
    return list
end

local function pour(from, to, shift)
    for key = 1 + shift, count + shift do to[key] = from[key] end
    clear(from)
    return to
end

local function double_buffer(state, shift)
    state.front, state.back = records(shift), {}
    return function()
        if next(state.front) then pour(state.front, state.back, shift) else pour(state.back, state.front, shift) end
    end
end

-- Each fills its `state`, and gives the function that moves the records once.
local kinds = {}

function kinds.arrays(state)
    return double_buffer(state, 0)
end

function kinds.maps(state)
    return double_buffer(state, 0.5)
end

function kinds.renewed(state)
    state.batch = records()
    return function() state.batch = pour(state.batch, {}, 0) end
end

function kinds.rotated(state)
    state.ring = records()
    return function()
        local ring, half = state.ring, math.floor(count / 2)
        for id = 1, half do ring[id], ring[id + half] = ring[id + half], ring[id] end
    end
end

-- The two ends are read at different times, as one is far from the roots.
function kinds.handed(state)
    local far = {}
    state.near, state.shelf = {}, {}
    for id = 1, 5000 do state.shelf[id] = id end
    for id = 1, 100 do far[id], state.near[id] = id, id end
    state.shelf[5000], far[1] = far, records()
    return function() state.near[1], far[1] = far[1], state.near[1] end
end

function kinds.queue(state)
    local first = 1
    state.waiting = records()
    return function()
        for id = first, first + count / 10 - 1 do state.waiting[id], state.waiting[id + count] = nil, record(id) end
        first = first + count / 10
    end
end

function kinds.lists(state)
    local function put(list, node)
        node.next = false
        if list.last then list.last.next = node else list.first = node end
        list.last = node
    end
    local function take(list)
        local node = list.first
        list.first = node.next
        return node
    end
    state.ready, state.waiting = {}, {}
    for id = 1, count do put(id % 2 == 0 and state.ready or state.waiting, {id = id}) end
    return function()
        put(state.waiting, take(state.ready))
        put(state.ready, take(state.waiting))
    end
end

-- These records alone have two holders, and stay where they are.
function kinds.indexed(state)
    state.by_id, state.by_rank = records(), {}
    for id = 1, count do state.by_rank[id] = state.by_id[id] end
    return function()
        for id = 1, count do state.by_id[id][1] = math.random(2) == 1 and 'idle' or 'busy' end
    end
end

for name, fill in pairs(kinds) do
    if name == (arg[4] or name) then
        rawset(_G, name, {})
        local move = fill(_G[name])
        fiber.create(function()
            while true do
                move()
                fiber.sleep(period)
            end
        end)
    end
end

rawset(_G, 'ballast', {})
for id = 1, 100000 do ballast[id] = {id} end -- luacheck: ignore
fiber.create(function()
    fiber.sleep(300)
    os.exit(0)
end)
require('console').listen('unix/:' .. arg[1] .. '/console.sock')
