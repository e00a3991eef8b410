-- One line makes nearly all the garbage, and other code runs before jit.profile can report the collector's ticks.
-- The arguments are the seconds to run, and the case. A comment marks the line where it can be known.
local ffi = require('ffi')
local live, last, filler = {}, {}, ('x'):rep(1e5)
for index = 1, 1e5 do live[index] = {index} end

local cases, FLAGS = {}, {a = 1, b = 2}

local function count_flags()
    local started = os.time()
    for _ in pairs(FLAGS) do started = started + 1 end
    return started
end

function cases.interpreted()
    for index = 1, 1000 do
        local row = {index, index, index} -- interpreted
        last.row = row
    end
end

function cases.call()
    for index = 1, 100 do
        local block = ffi.new('char[200]') -- call
        last.block = block
    end
end

function cases.compiled()
    for index = 1, 50 do last.row = {index, index, index} end
    last.flags = count_flags()
end

function cases.stitched(round)
    last.date = os.date('!*t', round)
    last.time = os.time()
    for name in pairs(FLAGS) do last.name = name end
end

function cases.debt(round)
    last.block = round .. filler
    for index = 1, 120 do last.row = {index} end
end

function cases.debt_in_call()
    last.block = ffi.new('char[?]', 1e5)
    last.text = ('x'):rep(100):gsub('()', tostring)
end

function cases.explicit()
    collectgarbage() -- explicit
    last.row = {}
end

for _, name in ipairs({'interpreted', 'call', 'debt', 'debt_in_call', 'explicit'}) do jit.off(cases[name]) end

local case, round = cases[arg[2]], 0
local function run()
    while os.clock() < tonumber(arg[1]) do
        for _ = 1, arg[2] == 'explicit' and 1 or 20 do
            round = round + 1
            case(round)
        end
    end
end
jit.off(run)
run()
os.exit(0)
