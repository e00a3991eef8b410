-- An idle server with one map of ten million entries: `tarantool heap-table.lua FOLDER STEPS`. Its collector is that
-- many steps into a cycle. After a snapshot, FOLDER/longest has the longest wait of a fiber that sleeps for 1 ms.
local clock, fiber = require('clock'), require('fiber')
local folder, steps = arg[1], tonumber(arg[2])

map = {} -- luacheck: ignore
for id = 1, 1e7 do
    map[id + 0.5] = true -- luacheck: ignore
end
require('console').listen('unix/:' .. folder .. '/console.sock')
collectgarbage()
collectgarbage()
for _ = 1, steps do
    collectgarbage('step', 0)
end
io.open(folder .. '/ready', 'w'):close()

-- Compiling this loop would make garbage.
jit.off(true)
local registry, longest, last_walked = debug.getregistry(), 0, math.huge
fiber.sleep(0.001)
repeat
    local before = clock.monotonic()
    fiber.sleep(0.001)
    longest = math.max(longest, clock.monotonic() - before)
    last_walked = registry['ljprof: a walk of the heap'] and before or last_walked
until before > last_walked + 0.1

local file = io.open(folder .. '/longest', 'w')
file:write(1e3 * longest)
file:close()
fiber.sleep(600)
os.exit(0)
