-- A server that leaks nothing, though it drops tuples and objects with finalizers all the time, and has busy queues of
-- a steady length. `mail.backlog` is a channel in which 5,000 messages wait.
--   tarantool healthy.lua DIR
local ffi, fiber = require('ffi'), require('fiber')

local mail = {backlog = fiber.channel(8000), busy = fiber.channel(300), recent = {}, handles = {}}
rawset(_G, 'mail', mail)

local function message(id)
    return {id = id, text = ('x'):rep(200) .. id}
end

local function handle(id)
    local state = message(id)
    return ffi.gc(ffi.new('int[1]'), function() return state end)
end

-- The messages go round the end of the ring.
for id = 1, 10000 do
    mail.backlog:put(message(id))
    if id > 5000 then mail.backlog:get() end
end
for id = 1, 100 do mail.handles[id] = handle(id) end
for id = 1, 200 do mail.busy:put(message(-id)) end
for id = 1, 2000 do mail.recent[id] = message(1e6 + id) end

fiber.create(function()
    for id = 2001, math.huge do
        mail.recent[id - 2000], mail.recent[id] = nil, message(1e6 + id)
        mail.busy:put(message(-id))
        mail.busy:get()
        box.tuple.new({id})
        handle(id)
        if id % 50 == 0 then fiber.sleep(0.001) end
    end
end)
fiber.create(function()
    fiber.sleep(300)
    os.exit(0)
end)
require('console').listen('unix/:' .. arg[1] .. '/console.sock')
