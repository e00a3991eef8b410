-- LuaJIT's own coroutine functions. OpenResty puts others in their place, which go through its scheduler and crash a
-- worker whose coroutine they do not know. It keeps the originals under names that start with an underscore.

local coroutines = {}
for _, name in ipairs({ 'create', 'resume', 'running', 'status', 'yield' }) do
    coroutines[name] = rawget(coroutine, '_' .. name) or coroutine[name]
end
return coroutines
