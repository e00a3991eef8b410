local Samples = require('ljprof.samples')
local support = require('support')

local equal = support.equal

local function new_samples(options)
    local lines = {}
    return Samples.new(function(text)
        table.insert(lines, text)
    end, options or {}),
        function()
            return table.concat(lines)
        end
end

local function recurse(depth)
    if depth == 0 then
        coroutine.yield()
    end
    return 1 + recurse(depth - 1)
end

local function stack_of_depth(depth)
    local thread = coroutine.create(function()
        return 1 + recurse(depth - 3)
    end)
    coroutine.resume(thread)
    return require('ljprof.in_process.stacks')((new_samples()))(thread, 0)
end

local tests = {}

tests['keeps a stack of 512 frames whole'] = function()
    local frames = stack_of_depth(512)
    equal(#frames, 512)
    equal(table.concat(frames, ' '):find(' 0 '), nil)
end

tests['keeps both ends of a deeper stack, and marks the gap'] = function()
    for _, depth in ipairs({ 513, 514, 9000 }) do
        local frames = stack_of_depth(depth)
        equal(#frames, 513)
        equal(frames[501], Samples.LEFT_OUT)
        assert(frames[513] ~= frames[512] and frames[512] == frames[502])
    end
end

tests['defines a frame once, with no literal of its chunk and no address of its fiber'] = function()
    local samples, written = new_samples()
    equal(samples:lua_frame('return "secret"\n', 0, 0, 1), samples:lua_frame('return "other"\n', 0, 0, 1))
    equal(samples:fiber('http/203.0.113.7:40112'), samples:fiber('http/203.0.113.8:5'))
    equal(written(), "chunk 1 return '...'%0A\nfunction 1 1 0 1\nfiber 1 http/*\n")
end

tests['forgets its names rather than grow, and then defines them again'] = function()
    local samples = new_samples()
    local first = samples:named_frame('builtin', 'first')
    for index = 1, 100000 do
        samples:named_frame('builtin', 'f' .. index)
    end
    assert(samples.remembered_bytes < 5 * support.MIB and samples:named_frame('builtin', 'first') > first)
end

return tests
