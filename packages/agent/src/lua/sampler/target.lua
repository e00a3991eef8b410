-- All that the sampler knows of the program that a process runs.

local find_layout = require('ljprof.sampler.vm_layout')
local linux = require('ljprof.sampler.linux')
local new_collector = require('ljprof.sampler.collector')
local new_entries = require('ljprof.sampler.entries')
local new_fibers = require('ljprof.sampler.fibers')
local new_function_names = require('ljprof.sampler.function_names')
local new_ir = require('ljprof.sampler.jit.ir')
local new_lua_stack = require('ljprof.sampler.lua_stack')
local new_modules = require('ljprof.sampler.modules')
local new_objects = require('ljprof.sampler.objects')
local new_operands = require('ljprof.sampler.jit.operands')
local new_requests = require('ljprof.sampler.requests')
local new_snapshots = require('ljprof.sampler.jit.snapshots')
local new_symbols = require('ljprof.sampler.symbols')
local new_trace_finder = require('ljprof.sampler.jit.trace_finder')
local new_traces = require('ljprof.sampler.traces')
local new_unwind = require('ljprof.sampler.unwind')

local FIRST_WAIT_MILLISECONDS = 2

return function(pid, memory)
    local modules = new_modules(pid, memory)
    local target = {
        memory = memory,
        modules = modules,
        unwind = new_unwind(memory, modules),
        symbols = new_symbols(pid, memory),
        requests = new_requests(memory),
    }
    local due, wait = 0, FIRST_WAIT_MILLISECONDS

    local function find_vm()
        modules.reread()
        local layout = find_layout(memory, modules)
        local rule = layout and target.unwind.rule_at(layout.module, layout.address)
        if layout then
            local objects = new_objects(memory, layout)
            target.layout, target.objects, target.interpreter = layout, objects, rule and rule.start
            target.entries, target.lua_stack =
                new_entries(memory, layout, objects), new_lua_stack(memory, layout, objects)
            target.ir, target.operands = new_ir(memory, layout, objects), new_operands(memory, layout, objects)
            target.snapshots = new_snapshots(memory, layout, objects, target.ir)
            target.trace_at = new_trace_finder(memory, layout, objects)
            target.traces, target.names = new_traces(target), new_function_names(objects)
            target.collector = new_collector(target)
        end
    end

    -- A program that has just started has neither loaded LuaJIT nor made its scheduler, so this tries ever more rarely.
    function target.discover()
        if target.fibers or linux.now() < due then
            return
        end
        memory.forget()
        if not target.layout then
            find_vm()
        end
        target.fibers = target.layout and new_fibers(memory, target.layout.module)
        due, wait = linux.now() + wait, 2 * wait
    end

    return target
end
