-- Nearly all the time goes to one call of C. With the JIT on, compiled code goes on from there to a cheap call.
local clock, FLAGS, last = os.clock, {a = 1, b = 2}, {}
local text = ('word '):rep(5000)
if arg[1] == 'off' then jit.off() end

local function step()
    last.text = text:gsub('o', '0')
    last.time = os.time()
    for name in pairs(FLAGS) do last.name = name end
end

while clock() < 0.5 do step() end
os.exit(0)
