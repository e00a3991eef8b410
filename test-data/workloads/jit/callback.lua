-- C calls Lua in two ways here: qsort calls `compare`, and the collector calls `release`.
local ffi = require('ffi')
ffi.cdef('void qsort(void *, size_t, size_t, int (*)(const int *, const int *));')

local released = 0
local function release()
    for _ = 1, 3 do released = released + 1 end
end

local compare = ffi.cast('int (*)(const int *, const int *)', function(a, b)
    return a[0] - b[0]
end)

while os.clock() < 0.7 do
    ffi.C.qsort(ffi.new('int[8]', 5, 3, 8, 1, 9, 2, 7, 4), 8, 4, compare)
    for _ = 1, 20 do ffi.gc(ffi.new('int[1]'), release) end
end
os.exit(0)
