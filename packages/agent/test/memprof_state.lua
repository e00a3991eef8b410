local ffi = require('ffi')
local flood = require('ljprof.memprof.flood')
local states = require('ljprof.memprof.state')
local support = require('support')

local equal, SIZE = support.equal, states.BUFFER_SIZE

-- Zeroed memory, with room for two states among other variables.
local memory = ffi.new('uint64_t[512]')
local start = ffi.cast('char *', memory)
-- A pointer into it does not keep it from the collector.
debug.getregistry().test_memory = memory
local AREAS = { { from = start, to = start + ffi.sizeof(memory) } }

local function pointer(address)
    return ffi.cast('char *', address)
end

local function running_at(offset)
    local state = ffi.cast('ljprof2_memprof *', start + offset)
    local out, options = state.out, state.options
    state.vm, state.state, state.allocator.allocate = pointer(0x1000), states.PROFILING, pointer(0x2000)
    out.writer, out.context, out.buffer, out.size = pointer(0x3000), pointer(0x100000), pointer(0x100010), SIZE
    out.position = out.buffer + 100
    options.writer, options.context, options.buffer, options.size = out.writer, out.context, out.buffer, SIZE
    options.on_stop = pointer(0x4000)
    return state
end

local function five_loads()
    return 5
end

local tests = {}

tests['finds the one running state'] = function()
    equal(states.find(AREAS), nil)
    memory[3] = SIZE
    local state = running_at(1024)
    equal(states.find(AREAS), state)
    running_at(2048)
    equal(states.find(AREAS), nil)
end

tests['takes nothing of which any one field is wrong'] = function()
    for _, fault in ipairs({
        'state = 0',
        'vm = nil',
        'error = 5',
        'out.error = 5',
        'out.flags = 1',
        'out.size = 4096',
        'options.size = 4096',
        'options.writer = nil',
        'options.on_stop = nil',
        'options.context = nil',
        'options.buffer = nil',
        'out.position = nil',
        'out.position = s.out.buffer + 2 ^ 24',
        'allocator.allocate = nil',
    }) do
        assert(loadstring('local s = ... s.' .. fault))(running_at(1024))
        equal(states.find(AREAS) and fault, nil)
        ffi.fill(memory, ffi.sizeof(memory))
    end
end

tests['takes no state that the area cuts short'] = function()
    running_at(1024)
    equal(states.find({ { from = start, to = start + 1024 + 100 } }), nil)
end

tests['sets the count of loads, follows it, and clears it'] = function()
    local state, loads = running_at(1024), 5
    local guard = flood.stop(state, 'ljs\3', function()
        return loads
    end)
    equal(state.loads, 5)
    loads = 6
    guard.tend()
    equal(state.loads, 6)
    guard.undo()
    equal(state.loads, 0)
end

tests['writes nothing where the layout may be another'] = function()
    local state = running_at(1024)
    equal(flood.stop(state, 'ljs\4', five_loads) or flood.stop(state, 'ujs\3', five_loads), nil)
    flood.stop(state, 'ljs\2', five_loads).undo()
    equal(state.loads, 0)
    state.loads = 77
    equal(flood.stop(state, 'ljs\3', five_loads), nil)
    equal(state.loads, 77)
end

tests['clears the count if the flood goes on'] = function()
    local state = running_at(1024)
    rawset(_G, 'rawset', function()
        state.out.position = state.out.position + 2000000
    end)
    equal(flood.stop(state, 'ljs\3', five_loads), nil)
    equal(state.loads, 0)
end

-- Each finalizer stands for the frees that a sweep writes.
tests['does not take the work of the collector for a flood'] = function()
    local state, finalized = running_at(1024), 0
    local function write_frees()
        state.out.position, finalized = state.out.position + 5000, finalized + 1
    end
    jit.off()
    for _ = 1, 20000 do
        getmetatable(newproxy(true)).__gc = write_frees
        equal(flood.is_on(state), false)
    end
    assert(finalized > 10000)
end

return tests
