-- Any bytes as one line of ASCII.

local function escape_byte(byte)
    return ('%%%02X'):format(byte:byte())
end

return function(text)
    return (text:gsub('[^ -$&-~]', escape_byte))
end
