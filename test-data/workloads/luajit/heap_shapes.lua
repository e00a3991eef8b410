-- A heap with one structure of each kind that a snapshot must get right. It returns the bytes that each added to the
-- heap. No metamethod here may be called, and no text with `secret` in it may leave the process.
--   dofile('heap_shapes.lua')(COUNT)
local ffi = require('ffi')

local app, added = {}, {}
package.loaded['shapes.app'] = app

local function measure(name, fill)
    collectgarbage()
    collectgarbage()
    local before = collectgarbage('count')
    fill()
    collectgarbage()
    collectgarbage()
    added[name] = (collectgarbage('count') - before) * 1024
end

local function trap()
    added.trapped = true
end
local TRAPS = {__index = trap, __newindex = trap, __len = trap, __pairs = trap, __eq = trap, __tostring = trap}

local function tables(count)
    local list = {}
    for index = 1, count do list[index] = {index, index, index} end
    return list
end

local function tree(depth)
    return depth > 0 and {left = tree(depth - 1), right = tree(depth - 1), weight = depth} or nil
end

local function hold(count)
    local batch = tables(count)
    coroutine.yield()
    return batch
end

local function fill(count)
    measure('list', function()
        for index = 1, count do app.queue = {value = {index}, rest = app.queue} end
    end)
    measure('ring', function()
        local ring = {}
        app.ring, ring.next, ring.prev = ring, ring, ring
        for index = 1, count do
            ring.next = {next = ring.next, prev = ring, value = index}
            ring.next.next.prev = ring.next
        end
    end)
    measure('tree', function()
        app.index = tree(math.floor(math.log(count) / math.log(2)))
    end)
    measure('indexes', function()
        app.by_id, app.by_rank = {}, {}
        for id = 1, count do
            local order = {id = id, price = id, lines = {id, id, id, id}}
            app.by_id[id], app.by_rank[count + 1 - id] = order, order
        end
    end)
    measure('aliased', function()
        app.reader = {catalog = tables(count)}
        app.writer = {catalog = app.reader.catalog, dirty = false}
    end)
    measure('lru', function()
        local lru = {map = {}}
        for id = 1, count do
            local node = {payload = {id, id}, older = lru.newest}
            if lru.newest then lru.newest.newer = node end
            lru.newest, lru.map[id] = node, node
        end
        app.lru = lru
    end)
    measure('weak_keys', function()
        -- LuaJIT has no ephemerons, so a value that refers to its key keeps it.
        app.owners = setmetatable({}, {__mode = 'k'})
        for _, key in ipairs(tables(count)) do app.owners[key] = {key} end
    end)
    measure('coroutine', function()
        app.worker = coroutine.create(hold)
        coroutine.resume(app.worker, count)
    end)
    measure('finalizers', function()
        for _ = 1, count / 100 do
            local handle = {rows = tables(100)}
            handle.guard = ffi.gc(ffi.new('int[1]'), function() return handle end)
        end
    end)
    measure('callback', function()
        local replies = tables(count)
        ffi.cast('void (*)(void)', function() replies[1] = nil end)
    end)
    measure('buffers', function()
        app.buffers = {}
        for index = 1, count / 100 do app.buffers[index] = ffi.new('char[?]', 10000) end
    end)
    measure('userdata', function()
        app.proxy = newproxy()
        debug.setmetatable(app.proxy, {rows = tables(count), __index = trap, __len = trap, __tostring = trap})
    end)
    measure('trapped_table', function()
        app.guarded = setmetatable(tables(count), TRAPS)
    end)

    app.recent = setmetatable({}, {__mode = 'v'})
    for id = 1, count do app.recent[id] = app.by_id[id] end
    app.tokens = {['secret_literal'] = {}}
    for id = 1, 50 do app.tokens['secret_key_' .. id] = 'secret value ' .. id end
    app.tokens['secret_handler_' .. count] = loadstring('return function() return "secret text" end')()
end

return function(count)
    fill(count)
    return added
end
