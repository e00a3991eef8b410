-- Lets a sampler trace this process where Yama allows that only by name, as on Ubuntu.

-- While samplers run, the registry holds the set of their process ids under this key.
local KEY = 'ljprof.tracers'

-- `name_tracer` names one process. Returns the function that takes the leave back.
return function(system, name_tracer, pid)
    local registry = debug.getregistry()
    local samplers = registry[KEY] or {}

    -- Yama takes one name, which also covers its descendants. So for two samplers it is this process's own.
    local function update()
        local first = next(samplers)
        registry[KEY] = first and samplers
        name_tracer(not first and 0 or next(samplers, first) and system.process_id() or first)
    end

    samplers[pid] = true
    update()
    return function()
        samplers[pid] = nil
        update()
    end
end
