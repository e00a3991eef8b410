-- A server to watch for a long time. It can be started again in the same folder.
--   tarantool watched.lua DIR [idle|steady|loading] [SHARE]
-- It listens on DIR/console.sock and DIR/iproto.sock (user ops, password secret), and works for SHARE of the time.
-- `steady` calls the global `handle`. `loading` writes, loads and runs a new file and a new string every time.
-- On the console, freeze() holds the thread until DIR/thaw exists.
local clock, fiber = require('clock'), require('fiber')
local dir, load, share = assert(arg[1]), arg[2] or 'steady', tonumber(arg[3]) or 0.3

local cfg = {wal_mode = 'none', memtx_dir = dir, wal_dir = dir, vinyl_dir = dir, log_level = 1}
cfg.listen = 'unix/:' .. dir .. '/iproto.sock'
if box.internal.feedback_daemon ~= nil then
    cfg.feedback_enabled = false
end
box.cfg(cfg)
box.schema.user.create('ops', {password = 'secret', if_not_exists = true})
box.schema.user.grant('ops', 'execute', 'universe', nil, {if_not_exists = true})

local function spin(seconds)
    local stop = clock.thread() + seconds
    while clock.thread() < stop do end
end

local function handle()
    spin(0.003)
    return true
end

local function freeze()
    local thaw
    repeat
        spin(0.01)
        thaw = io.open(dir .. '/thaw')
    until thaw
    return thaw:close()
end

rawset(_G, 'spin', spin)
rawset(_G, 'handle', handle)
rawset(_G, 'freeze', freeze)

local LOADS = {}

function LOADS.steady()
    _G.handle()
end

function LOADS.loading(n)
    local code = ('local function job_%d()\n    spin(0.001)\n    return %d\nend\nreturn job_%d() + 1\n'):format(n, n, n)
    local path = ('%s/job_%d.lua'):format(dir, n)
    local file = assert(io.open(path, 'w'))
    file:write(('local unused = 0\n'):rep(100), code)
    file:close()
    dofile(path)
    assert(loadstring(code))()
    os.remove(('%s/job_%d.lua'):format(dir, n - 100))
end

if load ~= 'idle' then
    fiber.create(function()
        for n = 1, math.huge do
            local start = clock.thread()
            LOADS[load](n)
            fiber.sleep((clock.thread() - start) * (1 / share - 1))
        end
    end)
end
require('console').listen('unix/:' .. dir .. '/console.sock')
