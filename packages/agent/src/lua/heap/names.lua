-- The names that stand in the loaded code. They are the only strings whose text leaves the process, and a key of a
-- table is named only if it is one of them.

local clear = require('table.clear')
local blank = require('ljprof.blank')
local layout = require('ljprof.heap.layout')
local source_of = require('ljprof.sources')
local stream = require('ljprof.heap.stream')

local MOST_NAMES, MOST_NAME_BYTES, MOST_MODULES, MOST_RECENT = 50000, 64, 10000, 512
local ELSEWHERE, OWN_FILE = 0, 1
local PIECE_BYTES, MOST_PIECE_BYTES = 2048, 16 * 1024
-- Reading source makes about five times its size in garbage.
local LEAST_SOURCE_BYTES, SOURCE_SHARE_OF_HEAP = 512 * 1024, 1 / 200

local function is_name(value)
    return type(value) == 'string' and #value <= MOST_NAME_BYTES and value:find('^[%a_][%w_]*$')
end

local function function_name_in(line)
    return line:match('%f[%w_]function%s+([%a_][%w_.:]*)')
        or line:match('%f[%w_.]([%a_][%w_.]*)%s*=%s*function%f[^%w_]')
end

-- `pause` is called after a large step, and `pause_at_times` after a small one.
return function(system, options, batch, output, pause_at_times, pause)
    local names, sent, count, recent, recent_count = {}, {}, 0, {}, 0
    local source_budget = math.max(LEAST_SOURCE_BYTES, SOURCE_SHARE_OF_HEAP * 1024 * collectgarbage('count'))

    -- Strings are interned, so a key with this text has this address, for as long as something keeps the string.
    local function define(name, origin)
        output.define(stream.definitions.NAME, name, batch.id_of((layout.address_of(name))), origin)
    end

    local function send(name, origin)
        if (sent[name] or -1) < origin and count < MOST_NAMES and #name <= MOST_NAME_BYTES then
            sent[name], count = origin, count + 1
            define(name, origin)
        end
    end

    function names.add(name)
        return is_name(name) and send(name, ELSEWHERE)
    end

    -- Tarantool's own code keeps its thousands of names. It takes less memory to send some twice than to list them.
    function names.add_builtin(name)
        if not recent[name] and is_name(name) then
            if recent_count % MOST_RECENT == 0 then
                clear(recent)
            end
            recent[name], recent_count = true, recent_count + 1
            define(name, ELSEWHERE)
        end
    end

    -- What require() was called with.
    function names.add_modules()
        local modules = {}
        for name in next, debug.getregistry()._LOADED do
            if #modules == MOST_MODULES then
                break
            end
            table.insert(modules, name)
        end
        for _, name in ipairs(modules) do
            if type(name) == 'string' and name:find('^[%a_][%w_./-]*$') then
                send(name, ELSEWHERE)
            end
            pause_at_times()
        end
    end

    -- The code from `from` to the end of a line that is outside any string or comment, blanked; and where it ends.
    local function next_piece(text, from)
        local length = PIECE_BYTES
        while length <= MOST_PIECE_BYTES do
            local last = text:find('\n', from + length, true) or #text
            local code = last - from <= length + PIECE_BYTES and blank.source(text:sub(from, last))
            if code then
                return code, last
            end
            length = 2 * length
            pause()
        end
    end

    -- Adds the names in a file, and gives those of its functions by line; or nil if it cannot all be read. The code
    -- that defines a module is garbage once it has run, so most names of functions stand nowhere else.
    function names.add_file(file)
        local text = options.sources ~= false
            and source_budget > 0
            and not file:find('^builtin/')
            and source_of(system, file)
        if not text then
            return nil
        end
        source_budget = source_budget - #text
        local functions, from, line_number = {}, 1, 1
        while from <= #text do
            pause()
            local code, last = next_piece(text, from)
            if not code then
                return nil
            end
            for line, line_end in code:gmatch('([^\n]*)(\n?)') do
                for name in line:gmatch('%f[%w_][%a_][%w_]*') do
                    send(name, OWN_FILE)
                    pause_at_times()
                end
                functions[line_number] = line:find('function', 1, true) and function_name_in(line) or nil
                line_number = line_number + #line_end
            end
            from = last + 1
        end
        return functions
    end

    return names
end
