-- The heap that bench/heap.mjs walks: `luajit heap.lua FOLDER RECORDS [interpreted]`, with the agent in FOLDER.
-- Tarantool serves it on a console. Each record is four objects.
local folder, records = arg[1], tonumber(arg[2])

sessions = {} -- luacheck: ignore
for id = 1, records do
    sessions['token-' .. id] = { user = 'user-' .. id, seen = id, roles = { 'read', 'write' } } -- luacheck: ignore
end
collectgarbage()
if arg[3] == 'interpreted' then
    jit.off()
end

if rawget(_G, '_TARANTOOL') then
    require('console').listen('unix/:' .. folder .. '/console.sock')
    require('fiber').sleep(600)
else
    local agent = dofile(folder .. '/ljprof.lua')
    assert(agent.start({ mode = 'heap', path = folder .. '/heap.bin' }))
    assert(agent.stop() == 'done')
end
os.exit(0)
