-- Two requests take two locks in opposite orders, and wait for each other for ever.
local fiber = require('fiber')
local accounts, ledger = fiber.channel(1), fiber.channel(1)

local function transfer()
    accounts:put(true)
    while not ledger:is_full() do fiber.sleep(0.01) end
    ledger:put(true)
    return true
end

local function audit()
    ledger:put(true)
    while not accounts:is_full() do fiber.sleep(0.01) end
    accounts:put(true)
    return true
end

local calls = {'transfer', 'audit'}

return {
    start = function()
        rawset(_G, 'transfer', transfer)
        rawset(_G, 'audit', audit)
    end,
    truth = function()
        return accounts:has_writers() and ledger:has_writers()
    end,
    clients = 2,
    client = function(server)
        server:call(table.remove(calls))
    end,
}
