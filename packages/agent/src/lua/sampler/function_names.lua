-- Finds the names that Lua knows functions by, in the loaded modules, the globals and the registry's metatables.
-- It reads while the server runs, and at most once in a while.

local linux = require('ljprof.sampler.linux')

local MOST_DEPTH, MOST_NODES = 3, 100000
local FIRST_WAIT_MILLISECONDS, LONGEST_WAIT_MILLISECONDS = 200, 30000
local IDENTIFIER = '^[%a_][%w_]*$'
-- Where a program keeps a builtin under a name of its own, the library's name is still the one to show.
local LIBRARIES = {}
for name in
    ([[bit box coroutine debug digest ffi fiber fio io jit json math msgpack os pickle string table utf8 yaml]]):gmatch(
        '%S+'
    )
do
    LIBRARIES[name] = true
end

local function rank_of(name)
    local first, _, dots = name:match('^[%w_]*'), name:gsub('[.:]', '')
    local is_known = LIBRARIES[first] or dots == 0
    return (name:find('internal') and 10000 or 0) + (is_known and 0 or 1000) + 100 * dots + #name
end

return function(objects)
    local names, builtins, globals = {}, {}, {}
    local due, wait = 0, FIRST_WAIT_MILLISECONDS

    local function note_global(name, func)
        globals[func] = globals[func] or {}
        table.insert(globals[func], name)
    end

    -- A request can call `object:method`. Several objects may share their methods, and each gives them a name.
    local function note_methods(place)
        local methods = place.prefix ~= '' and objects.methods_of(place.table)
        return not methods and 0
            or objects.each_field(methods, function(key, kind, func)
                return kind == objects.FUNCTION and note_global(place.prefix:sub(1, -2) .. ':' .. key, func)
            end)
    end

    local function note(name, func, is_global)
        local identity = objects.identity_of(func)
        if identity and (not builtins[identity] or rank_of(name) < rank_of(builtins[identity])) then
            builtins[identity] = name
        end
        if is_global then
            note_global(name, func)
        end
    end

    -- Breadth first, so that a table is known by its shortest path.
    local function search(roots, is_global)
        local seen, nodes, index = {}, 0, 1
        for _, root in ipairs(roots) do
            seen[root.table] = true
        end
        while roots[index] and nodes < MOST_NODES do
            local place = roots[index]
            nodes = nodes
                + (is_global and note_methods(place) or 0)
                + objects.each_field(place.table, function(key, kind, object)
                    if kind == objects.FUNCTION and key:find(IDENTIFIER) then
                        note(place.prefix .. key, object, is_global)
                    elseif not seen[object] and place.depth < MOST_DEPTH and key:find(IDENTIFIER) then
                        seen[object] = true
                        local prefix = key == '__index' and place.prefix or place.prefix .. key .. '.'
                        table.insert(roots, { table = object, prefix = prefix, depth = place.depth + 1 })
                    end
                end)
            index = index + 1
        end
    end

    -- Reads past what the sample has copied, so it must come after the sample's frames are known.
    local function refresh(global)
        local registry, modules, global_roots = objects.registry(global), {}, {}
        if linux.now() < due or not registry then
            return
        end
        builtins, globals = {}, {}
        objects.each_field(registry, function(key, kind, object)
            if key == '_LOADED' then
                objects.each_field(object, function(name, module_kind, module)
                    local root =
                        { table = module, prefix = name == '_G' and '' or name .. '.', depth = name == '_G' and 1 or 2 }
                    if module_kind == objects.TABLE and name:find('^[%w_.-]+$') then
                        table.insert(name == '_G' and global_roots or modules, root)
                    end
                end)
            elseif kind == objects.TABLE and key ~= '_PRELOAD' and key:find('^[%w_.*]+$') then
                -- A type's methods: `channel:put` for those of `fiber.channel`.
                table.insert(
                    modules,
                    { table = object, prefix = key:match('([%w_]+)[^%w_]*$'):lower() .. ':', depth = 2 }
                )
            end
        end)
        search(global_roots, true)
        search(modules, false)
        due, wait = linux.now() + wait, math.min(2 * wait, LONGEST_WAIT_MILLISECONDS)
    end

    -- The name of a C function or a builtin, by its identity.
    function names.builtin(global, identity)
        if not builtins[identity] then
            refresh(global)
        end
        return builtins[identity]
    end

    -- The names by which a request can call a function.
    function names.procedures(global, func)
        if not globals[func] then
            refresh(global)
        end
        return globals[func] or {}
    end

    return names
end
