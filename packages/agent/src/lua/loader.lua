-- Loads the modules that the build has joined, each when it is first required. Nothing goes into
-- `package.loaded`, so all of it is garbage once a recording has ended. A finalizer may not call jit.off(), so a module
-- that is needed to stop a recording must be required before then.

local modules, entry = ...
local jit = require('jit')

local loaded = {}

-- A script for another process, which calls what the module `name` returns with `arguments`, given as Lua.
loaded.loader = {
    script = function(name, arguments)
        local parts = { 'local modules = {' }
        for module, text in pairs(modules) do
            table.insert(parts, ("['%s'] = [===" .. '=[\n%s]===' .. '=],'):format(module, text))
        end
        table.insert(
            parts,
            ("} loadstring(modules.loader, '=ljprof/loader')(modules, '%s')(%s)"):format(name, arguments)
        )
        return table.concat(parts, '\n')
    end,
}

local function require_module(full_name)
    local name = full_name:match('^ljprof%.(.+)')
    if not name then
        return require(full_name)
    elseif not loaded[name] then
        -- To join the two would make garbage of the module's size.
        local pieces = { modules[name], 'local require = ...; ' }
        local function next_piece()
            return table.remove(pieces)
        end
        local chunk = assert(load(next_piece, '=ljprof/' .. name:gsub('%.', '/')))
        -- In a server, the agent should take none of the service's traces.
        if not entry:find('^sampler%.') then
            jit.off(chunk, true)
        end
        loaded[name] = chunk(require_module)
    end
    return loaded[name]
end

return require_module('ljprof.' .. entry)
