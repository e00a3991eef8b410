#!/usr/bin/env tarantool SHEBANG_MARKER
-- A server with a marker in each place that no file of ljprof may quote.
--   tarantool secrets.lua DIR
-- It listens on DIR/console.sock.
local fiber = require('fiber')
local password = 'TOP_LEVEL_MARKER' -- COMMENT_MARKER
local COLD_TOP_LEVEL_MARKER = 1

local function cold()
    return COLD_TOP_LEVEL_MARKER
end

local routes = {
    ['/KEY_MARKER'] = function(rounds)
        --[[ LONG_COMMENT_MARKER
        ]]
        local key, kept_rows = 'IN_FUNCTION_MARKER' .. [[
            LONG_STRING_MARKER]], {}
        for index = 1, rounds do
            kept_rows[index] = {key:byte(index % #key + 1), #password}
        end
        return kept_rows
    end,
    cold = cold,
}

local function evaluate(marker)
    return loadstring(('local p = "%s" local evaluated_rows = {} for i = 1, 5000 do evaluated_rows[i] = {p} end -- %s'):format(marker, marker))
end

local loaded_early = evaluate('EARLY_MARKER')

fiber.create(function()
    fiber.name('http/203.0.113.7:40112')
    while true do
        routes['/KEY_MARKER'](5000)
        loaded_early()
        evaluate('LATE_MARKER')()
        fiber.sleep(0.002)
    end
end)
require('console').listen('unix/:' .. assert(arg[1]) .. '/console.sock')
