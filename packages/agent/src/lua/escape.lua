-- Any bytes as one line of ASCII.

-- A table, since the LuaJIT of Tarantool 3.3 has been seen to panic while it compiled a function that gsub called.
local ESCAPES = {}
for byte = 0, 255 do
    ESCAPES[string.char(byte)] = ('%%%02X'):format(byte)
end

return function(text)
    return (text:gsub('[^ -$&-~]', ESCAPES))
end
