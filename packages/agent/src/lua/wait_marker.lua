-- The marker that ends the stack of a fiber that waits under one of Tarantool's Lua modules, by that module's chunk.

local MARKERS = { ['@builtin/box/net_box.lua'] = '[net.box]' }

return function(chunk)
    return MARKERS[chunk]
end
