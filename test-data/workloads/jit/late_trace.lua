-- Nearly all the time goes to the compiled loop in `hot`. The trace runs on into `bystander`, and only ends there.
local clock, last = os.clock, {}

local function new_bystander(field)
    local function bystander(value)
        last[field] = value
        last.time = os.time()
        last.get = function() return value end
    end
    return bystander
end
local bystander = new_bystander('sum')

local function hot(rounds, finish)
    local sum = 0
    for i = 1, rounds do sum = (sum * 33 + i) % 1000003 end
    if finish then return finish(sum) end
    return sum
end

local cases = {}
function cases.call()
    while clock() < 0.3 do bystander(hot(5000)) end
end
function cases.tail_call()
    while clock() < 0.3 do hot(5000, bystander) end
end
function cases.closure()
    for _ = 1, 5 do last.finish = new_bystander('sum') end
    while clock() < 0.3 do last.finish(hot(5000)) end
end
function cases.long_loop()
    hot(2e6)
    hot(3e7)
end
function cases.long_loop_with_garbage()
    local function litter(rounds)
        for i = 1, rounds do last.row = {i} end
    end
    for i = 1, 5e5 do last[i] = {} end
    for _ = 1, 10 do litter(1e6) end
end

cases[arg[1]]()
os.exit(0)
