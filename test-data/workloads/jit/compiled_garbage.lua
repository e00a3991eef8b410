-- Compiled code makes all the garbage in `make_row`, but its traces start elsewhere: in a loop, or in a function that
-- returns before that one is called. The arguments are the seconds to run, and the case.
local live, last, cases = {}, {}, {}
for index = 1, 1e5 do live[index] = {index} end

local function make_row(value)
    if value < 0 then return end
    last.row = {value, value, value}
end

local function sum_up(count)
    local sum = 0
    for index = 1, count do sum = sum + index end
    return sum
end

function cases.loop()
    for index = 1, 1e4 do
        last.index = index
        make_row(index)
    end
end

function cases.after_return()
    for _ = 1, 1e4 do
        last.sum = sum_up(20)
        make_row(last.sum)
    end
end

while os.clock() < tonumber(arg[1]) do cases[arg[2]]() end
os.exit(0)
