-- In each case nearly all the time goes to the marked lines. Compiled code has no snapshot on them.
local ffi = require('ffi')
ffi.cdef('void *memchr(const void *, int, size_t);')
local buffer, text, flags, last = ffi.new('char[20000]'), ('a'):rep(5000), {1, 2}, {}
local large, sin, sqrt = ffi.new('char[100000]'), math.sin, math.sqrt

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

local function plain(x)
    return sqrt(sqrt(sqrt(x + 1) / (x + 2)) / (x + 3)) / (x + 4)
end

function cases.no_snapshot(x)
    for i = 10, 1e5 do
        cheap(i)
        x = plain(x) -- no_snapshot
        cheap(i + 1)
    end
    return x
end

-- The second call of `cheap` leaves no code.
function cases.stitched()
    for i = 10, 1e3 do
        os.time()
        cheap(i)
        ffi.C.memchr(large, 1, 1e5) -- stitched
        cheap(i)
    end
end

local function store(i)
    last.one = i
    last.other = i
end

function cases.stores(x)
    for i = 10, 1e4 do
        store(i)
        x = sin(sin(sin(x))) -- stores
        store(i + 1)
    end
    return x
end

function cases.nested_tests(x)
    for i = 10, 1e4 do
        if i ~= flags[1] then
            x = sin(sin(sin(x))) -- nested_tests
            if x == flags[2] then x = 0 end
        end
        last.one = i
    end
    return x
end

local function spin(count, x)
    if count == 0 then return x end
    cheap(count + 5)
    x = sin(sin(sin(sin(sin(sin(x + 1)))))) -- tail_recursion
    return spin(count - 1, x)
end

function cases.tail_recursion(x)
    return (spin(1e4, x))
end

local function late(x)
    x = sin(sin(sin(sin(sin(sin(sin(sin(sin(sin(sin(sin(x + 1)))))))))))) -- tail_call tail_call_at_base
    if flags[2] == x then return 0 end
    return x
end

local function early(x, i)
    if flags[2] == i then return 0 end
    return late(x)
end

function cases.tail_call(x)
    for i = 10, 1e4 do
        x = early(x, i)
        x = x + sin(0.5)
    end
    return x
end

function cases.tail_call_at_base(x)
    for i = 10, 1e4 do
        x = early(x, i)
    end
    return x
end
jit.off(cases.tail_call_at_base)

-- The branch starts with the compiler's check of a function, which is no test of the program's.
local function branch(x, i)
    if i < 0 then
        x = -x
    else
        x = sin(sin(sin(sin(sin(sin(sin(sin(sin(sin(sin(sin(x + 1)))))))))))) -- branch
    end
    return x
end

function cases.branch(x)
    for i = 10, 1e4 do
        x = branch(x, i)
    end
    return x
end
jit.off(cases.branch)

for _, case in pairs(cases) do
    jit.flush()
    local stop = os.clock() + 0.2
    while os.clock() < stop do case(0.5) end
end
os.exit(0)
