-- Serves the heap of ../luajit/heap_shapes.lua, with three waiting fibers and a hundred tuples that only Lua holds.
--   tarantool shapes.lua DIR COUNT
local fiber = require('fiber')
rawset(_G, 'added', dofile('../luajit/heap_shapes.lua')(tonumber(arg[2])))

local function serve(id)
    local body = ('x'):rep(50000) .. id
    fiber.sleep(300)
    os.exit(#body)
end

local audit = {}
for id = 1, 100 do audit[id] = box.tuple.new({id, ('secret'):rep(500)}) end
rawset(_G, 'audit', audit)
for id = 1, 3 do fiber.create(serve, id) end
require('console').listen('unix/:' .. arg[1] .. '/console.sock')
