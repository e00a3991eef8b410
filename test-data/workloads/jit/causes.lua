-- Runs code that LuaJIT does not compile, for one cause after another, and some that it does.
--   tarantool causes.lua SECONDS LOG [NAME...]
-- Each case gets that many seconds of CPU. jit.v writes to LOG, unless that is `-`.
local ffi = require('ffi')

ffi.cdef([[
    typedef struct { int quot, rem; } causes_quotient;
    causes_quotient causes_div(int, int) asm("div");
    typedef struct { struct { int x, y; } corner; int size; } causes_square;
]])

local cases, prices, list = {}, {}, {}
for index = 1, 50 do
    prices['item' .. index], list[index] = index, index
end

function cases.closure(count)
    local sum = 0
    for index = 1, count do
        local price = function() return index end
        sum = sum + price()
    end
    return sum
end

function cases.pairs_loop(count)
    local sum = 0
    for _ = 1, count / 50 do
        for _, price in pairs(prices) do
            sum = sum + price % 7
        end
    end
    return sum
end

local function checked(value)
    if value < 0 then
        return function() return value end
    end
    value = value % 7 + value % 11
    return value
end

function cases.upvalues(count)
    local sum = 0
    for index = 1, count do
        sum = sum + checked(index) + index % 3 + index % 5
    end
    return sum
end

local function first(value)
    return value
end

local function repeated(count, ...)
    local sum = 0
    for index = 1, count do
        sum = sum + index % 3 + index % 5
        sum = sum + first(...)
    end
    return sum
end

function cases.varargs(count)
    return repeated(count, 1, 2, 3) + 1
end

function cases.jit_off(count)
    local sum = 0
    for index = 1, count do
        sum = sum + index % 7
    end
    return sum
end
jit.off(cases.jit_off)

local function excluded(value)
    return value % 7 + value % 11
end
jit.off(excluded)

function cases.calls_jit_off(count)
    local sum = 0
    for index = 1, count do
        sum = sum + index % 3 + index % 5
        sum = sum + excluded(index)
    end
    return sum
end

function cases.struct_by_value(count)
    local sum = 0
    for index = 1, count / 10 do
        sum = (sum * 33 + index) % 1000003 % 999983 % 999979 % 999961 % 999959 % 999953 % 999931 % 999917
        sum = sum + ffi.C.causes_div(index, 7).rem
    end
    return sum
end

local square = ffi.typeof('causes_square')
function cases.nested_struct(count)
    local sum, corner = 0, {1, 2}
    for index = 1, count / 10 do
        sum = (sum * 33 + index) % 1000003 % 999983 % 999979 % 999961 % 999959 % 999953 % 999931 % 999917
        sum = sum + square(corner, index).size
    end
    return sum
end

local function field_of(record)
    return record.field
end

function cases.caught_error(count)
    local sum = 0
    for index = 1, count / 100 do
        sum = (sum * 33 + index) % 1000003 % 999983 % 999979 % 999961 % 999959 % 999953 % 999931 % 999917
        sum = sum + (pcall(field_of, nil) and 1 or 0)
    end
    return sum
end
-- Errors are slow, so there is time for few attempts at `field_of`. Chance may give this loop the same counter of heat,
-- and then the loop would take those attempts.
jit.off(cases.caught_error)

local step = ('sum = (sum * 33 + index) % 1000003 '):rep(2000)
cases.too_long = loadstring('local sum = 0\nfor index = 1, ... / 1000 do\n' .. step .. '\nend\nreturn sum', '=too_long')

local tests = {}
for number = 1, 600 do
    tests[number] = 'if sum == index then sum = 0 end sum = sum + 0.25 '
end
local many_tests = 'local sum = 0.125\nfor index = 1, ... / 300 do\n' .. table.concat(tests) .. '\nend\nreturn sum'
cases.many_branches = loadstring(many_tests, '=many_branches')

local function total_of(items)
    local sum = 0
    for _, item in ipairs(items) do
        sum = (sum + item) % 1000003 % 999983 % 999979 % 999961 % 999959 % 999953 % 999931 % 999917
    end
    return sum
end

function cases.single_item(count)
    local sum, items = 0, {1}
    for _ = 1, count / 10 do
        sum = sum + total_of(items)
    end
    return sum
end

function cases.builtin(count)
    local sum = 0
    for index = 1, count / 10 do
        sum = sum + math.fmod(index, 7)
    end
    return sum
end

function cases.closure_after_c(count)
    local sum = 0
    for index = 1, count / 10 do
        sum = sum + math.fmod(index, 7)
        local price = function() return index end
        sum = (sum + price()) % 1000003 % 999983 % 999979
    end
    return sum
end

function cases.rare_closure(count)
    local sum = 0
    for index = 1, count do
        if index < 0 then
            list.handler = function() return count end
        end
        sum = sum + excluded(index) + index % 3 + index % 5
    end
    return sum
end

function cases.sparse_table(count)
    local sum, mixed = 0, {1, 2, 3}
    for index = 1, count do
        sum = sum + (mixed[2 ^ 40 + index] or 1)
    end
    return sum
end

function cases.usual_closure(count)
    local sum, index = 0, 0
    while index < count do
        index = index + 1
        if index % 50 ~= 0 then
            local one = function() return 1 end
            sum = (sum + one()) % 1000003 % 999983 % 999979
        end
    end
    return sum
end

local handlers = {}
for number = 1, 400 do
    handlers[number] = loadstring('return function(value) return value + ' .. number .. ' end', '=handler')()
end

function cases.many_callees(count)
    local sum = 0
    for index = 1, count do
        sum = handlers[index % 400 + 1](sum) % 1000003 % 999983 % 999979 % 999961 % 999959 % 999953
    end
    return sum
end

local function release()
    local sum = 0
    for index = 1, 200 do
        sum = sum + index % 7
    end
    return sum
end

function cases.finalizer(count)
    for _ = 1, count / 200 do
        ffi.gc(ffi.new('int[1]'), release)
    end
    collectgarbage()
end

local function rounded(value)
    value = (value * 33 + 7) % 1000003 % 999983 % 999979 % 999961 % 999959
    return math.floor(value)
end

function cases.tail_call(count)
    local value = 1
    for _ = 1, count do
        local _ = function() end
        value = rounded(rounded(rounded(value)))
    end
    return value
end

function cases.compiled(count)
    local hash = 1
    for index = 1, count do
        hash = (hash * 33 + index) % 1000003
    end
    return hash
end

local seconds, log, names = tonumber(arg[1]), arg[2], {select(3, unpack(arg))}
for name in pairs(#names == 0 and cases or {}) do
    table.insert(names, name)
end
table.sort(names)
if log ~= '-' then
    require('jit.v').on(log)
end
local function run(case)
    local deadline = os.clock() + seconds
    repeat
        case(200000)
    until os.clock() > deadline
end
jit.off(run)
-- This resets the counters, in which the failures of Tarantool's own start have left long delays.
jit.opt.start('hotloop=56')
for _, name in ipairs(names) do
    run(cases[name])
end
require('jit.v').off()
os.exit(0)
