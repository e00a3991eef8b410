-- In Tarantool 2.6 a tick that is due as a finalizer starts holds the later ones back. Nearly all of `hold` is a
-- collection that ends in a finalizer. Run as a script, it takes a seventh of the time.
local held, template = {}, newproxy(true)
getmetatable(template).__gc = function() held.count = (held.count or 0) + 1 end

local function repeat_for(seconds, step)
    local stop = os.clock() + seconds
    while os.clock() < stop do step() end
end

local function hold()
    newproxy(template)
    collectgarbage()
end

local function work()
    for index = 1, 1e4 do held.index = index end
end

-- Compiling would let the ticks go.
jit.off()

function held.run(pause)
    repeat_for(0.05, function() hold() pause() end)
    repeat_for(0.3, function() work() pause() end)
end

if arg[0]:find('held') then
    held.run(os.clock)
    os.exit(0)
end
return held
