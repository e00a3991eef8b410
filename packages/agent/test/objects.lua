-- The sampler's reading of LuaJIT's objects, tried on this very process.

local new_memory = require('ljprof.sampler.memory')
local new_target = require('ljprof.sampler.target')
local system = require('ljprof.system')

local tests = {}

tests['finds the prototype of an instruction, at whatever address it is'] = function()
    local pid, functions = system.process_id(), {}
    local target = new_target(pid, new_memory(pid))
    target.discover()
    for index = 1, 5000 do
        local body = ('n = n + #list '):rep(index % 13)
        functions[index] = loadstring('local list = {} return function(n) ' .. body .. 'return n end')()
    end
    for _, func in ipairs(functions) do
        target.memory.forget()
        local prototype = target.objects.prototype_of(tonumber(('%p'):format(func)))
        local last = prototype + target.layout.prototype.size + 4 * require('jit.util').funcinfo(func).bytecodes
        assert(target.objects.prototype_at(last) == prototype, prototype)
    end
end

return tests
