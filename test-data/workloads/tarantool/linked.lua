-- Linked queues of COUNT nodes, each of two objects. In every turn of the event loop, each gains and loses TURN nodes.
--   tarantool linked.lua DIR COUNT TURN KIND...
local fiber = require('fiber')
local count, turn = tonumber(arg[2]), tonumber(arg[3])

local function put(queue, kind)
    local node = {body = {}, prev = kind == 'doubly' and queue.tail or nil}
    if queue.tail then queue.tail.next = node else queue.head = node end
    queue.tail = node
end

local function take(queue, kind)
    local node = queue.head
    queue.head = node.next
    queue.head.prev = nil
    if kind ~= 'trailing' then node.next = nil end
end

for kind, queue in pairs({singly = {}, doubly = {}, trailing = {}, far = {}}) do rawset(_G, kind, queue) end

-- The queue of the kind `far` is one of many small tables in a large one. A `trailing` one leaves its old nodes linked.
local function queue_of(kind)
    return kind == 'far' and _G.far[2000].ready or _G[kind]
end

for index = 4, #arg do
    local kind = arg[index]
    for tube = 1, kind == 'far' and 3000 or 0 do _G.far[tube] = {ready = {}} end
    for _ = 1, count do put(queue_of(kind), kind) end
    fiber.create(function()
        while true do
            for _ = 1, turn do
                put(queue_of(kind), kind)
                take(queue_of(kind), kind)
            end
            fiber.sleep(0.001)
        end
    end)
end

rawset(_G, 'ballast', {})
for id = 1, 50000 do ballast[id] = {id} end -- luacheck: ignore
fiber.create(function()
    fiber.sleep(300)
    os.exit(0)
end)
require('console').listen('unix/:' .. arg[1] .. '/console.sock')
