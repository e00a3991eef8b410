-- Each of the first 500 requests leaves a fiber behind, which waits for a reply that never comes. truth() counts them.
local fiber = require('fiber')
local replies, leaked = fiber.cond(), 0

local function await_reply(id)
    fiber.name('reply-' .. id % 2)
    replies:wait()
    leaked = leaked - 1
end

local function subscribe()
    if leaked < 500 then
        leaked = leaked + 1
        fiber.create(await_reply, leaked)
    end
    fiber.sleep(leaked < 500 and 0 or 1)
end

return {
    start = function()
        rawset(_G, 'subscribe', subscribe)
    end,
    truth = function()
        return leaked
    end,
    client = function(server)
        server:call('subscribe')
    end,
}
