-- The interpreter takes a step before it makes a table, so every step falls on the small table that follows the list.
local live, last = {}, {}
for index = 1, 1e4 do live[index] = {index} end
jit.off()

while os.clock() < tonumber(arg[1]) do
    for _ = 1, 1000 do
        last.list = {[1] = 1}
        for index = 2, 60 do last.list[index] = index end -- most bytes
        last.mark = {}
    end
end
os.exit(0)
