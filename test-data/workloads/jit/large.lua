-- `export` makes a few large blocks, and `list` many small tables. The large ones are 90% of the bytes, and so cause
-- that share of the collector's cycles. The arguments are the seconds to run, the kind of block, and its KiB.
local ffi = require('ffi')
local seconds, kind, size = tonumber(arg[1]), arg[2], 1024 * tonumber(arg[3])
local SMALL_BYTES = ffi.abi('gc64') and 88 or 64

local live, filler, last = {}, ('x'):rep(size), {}
for index = 1, 1e5 do live[index] = {index} end

local MAKERS = {
    string = function(round) return round .. filler end,
    cdata = function() return ffi.new('char[?]', size) end,
    table = function() local t = {} for i = 1, size / 8 - 1 do t[i] = true end return t end,
    json = function(round) return require('json').encode({round, filler}) end,
    none = function() end,
}

local function export(round)
    last.block = MAKERS[kind](round)
end

local function list()
    for index = 1, size / 9 / SMALL_BYTES do
        last.row = {index, index}
    end
end

local round = 0
while os.clock() < seconds do
    for _ = 1, 20 do
        round = round + 1
        export(round)
        list()
    end
end
os.exit(0)
