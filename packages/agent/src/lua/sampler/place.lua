-- Where another process's Lua files are, as `sources.lua` takes it.

local system = require('ljprof.system')

local MOST_VARIABLES = 10000

-- The folder in which the process started. Tarantool writes its title over the environment that /proc shows.
local function first_folder_of(target)
    local memory = target.memory
    for _, module in ipairs(target.modules.all) do
        local variable = target.symbols.variable(module, 'environ')
        for index = 0, variable and MOST_VARIABLES or -1 do
            local entry = memory.u64(memory.u64(variable) + 8 * index)
            if entry == 0 then
                return nil
            elseif memory.text(entry, 4) == 'PWD=' then
                return memory.text(entry + 4, 4096):match('^%Z*')
            end
        end
    end
end

-- A launched program's files must be found after it has ended too.
return function(pid, target, is_launched)
    local folder = '/proc/' .. pid
    local root, first_folder = is_launched and '' or folder .. '/root', is_launched and '.' or first_folder_of(target)
    return {
        root = root,
        folders = { folder .. '/cwd', first_folder and root .. first_folder },
        is_same_program = system.read_link(folder .. '/exe') == system.read_link('/proc/self/exe'),
    }
end
