-- Compiled code makes all the garbage, but its traces start and have their snapshots on other lines. The arguments are
-- the seconds to run, and the case. A comment marks each line that allocates.
local live, last, cases, format = {}, {}, {}, string.format
for index = 1, 1e5 do live[index] = {index} end

local function make_row(value)
    if value < 0 then error('negative: ' .. value) end
    last.value = value
    last.row = {value, value, value} -- loop after_return
end

local function sum_up(count)
    local sum = 0
    for index = 1, count do sum = sum + index end
    return sum
end

local Point = {}
Point.__index = Point

function Point.new(x, y)
    local sum = x + y
    return setmetatable({x = x, y = y, sum = sum}, Point) -- method operator
end

function Point:moved(by)
    local x = self.x + by
    return Point.new(x, self.y)
end

function Point.__add(a, b)
    return Point.new(a.x + b.x, a.y + b.y)
end

local function label(number)
    local half = math.floor(number / 2)
    if half < 0 then error('negative: ' .. half) end
    return format('%d/%d', half, number) -- strings argument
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

function cases.method()
    local point = Point.new(0, 0)
    for index = 1, 1e4 do
        last.index = index
        last.point = point:moved(index)
    end
end

function cases.operator()
    local point = Point.new(0, 0)
    for index = 1, 1e4 do
        last.index = index
        last.point = point + point
    end
end

function cases.strings(round)
    for index = round * 1e4, round * 1e4 + 1e4 do
        last.label = label(index)
        last.size = math.abs(index)
        last.key = 'key:' .. index -- strings
    end
end

local new_table = require('table.new')
local function apply(step, value)
    local result = step(value)
    return result
end

function cases.argument(round)
    for index = round * 1e4, round * 1e4 + 1e4 do
        last.label = apply(label, index)
        last.row = new_table(4, 0) -- argument
    end
end

local round = 0
while os.clock() < tonumber(arg[1]) do
    round = round + 1
    cases[arg[2]](round)
end
os.exit(0)
