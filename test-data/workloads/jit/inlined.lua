-- In each case nearly all the time goes to the marked lines. Compiled code last had a snapshot in `cheap`, before them.
local ffi = require('ffi')
ffi.cdef('void *memchr(const void *, int, size_t);')
local buffer, text, flags, last = ffi.new('char[20000]'), ('a'):rep(5000), {1, 2}, {}
local sin, sqrt = math.sin, math.sqrt

local function cheap(i)
    if flags[1] == i then return 0 end
    return 1
end

local function costly(x)
    if flags[2] == x then return 0 end
    return sqrt(sqrt(sqrt(x + 1) / (x + 2)) / (x + 3)) / (x + 4) -- inside
end

local cases = {}

function cases.ffi()
    for i = 10, 1e4 do
        cheap(i)
        ffi.C.memchr(buffer, 1, 20000) -- ffi
    end
end

function cases.arithmetic(x)
    for i = 10, 1e5 do
        cheap(i)
        x = sqrt(sqrt(sqrt(x + 1) / (x + 2)) / (x + 3)) / (x + 4) -- arithmetic
    end
    return x
end

function cases.library(x)
    for i = 10, 1e5 do
        cheap(i)
        x = sin(sin(sin(x))) -- library
    end
    return x
end

function cases.string()
    for i = 10, 1e3 do
        cheap(i)
        last.text = text:sub(i % 7):upper() -- string
    end
end

function cases.inside(x)
    for i = 10, 1e5 do
        cheap(i)
        x = costly(x)
    end
    return x
end

for _, case in pairs(cases) do
    local stop = os.clock() + 0.2
    while os.clock() < stop do case(0.5) end
end
os.exit(0)
