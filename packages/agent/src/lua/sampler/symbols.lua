-- Names a native function by the symbol table in its module's file.

local ffi = require('ffi')
local cached = require('ljprof.sampler.address_cache')
local system = require('ljprof.system')

ffi.cdef([[
    typedef struct { uint32_t name; uint8_t info, other; uint16_t section; uint64_t value, size; } sampler_symbol;
    typedef struct {
        uint32_t name, type; uint64_t flags, address, offset, size; uint32_t link, info; uint64_t rest[2];
    } sampler_section;
]])

local SHT_SYMTAB, SHT_DYNSYM, STT_OBJECT, STT_FUNC = 2, 11, 1, 2
local MOST_TABLE_BYTES, MOST_NAME_BYTES = 64 * 1024 * 1024, 1024
-- These hold a file's headers and its build id, and so tell it from one that has replaced it.
local HEAD_BYTES = 1024

-- `read(offset, length)` gives bytes of the file. A stripped one keeps only its dynamic symbols.
local function read_table(read)
    local header = read(0, 64)
    local count, best = ffi.cast('const uint16_t *', header)[30], nil
    local bytes = read(ffi.cast('const uint64_t *', header)[5], 64 * count)
    local sections = ffi.cast('const sampler_section *', bytes)
    for index = 0, #bytes == 64 * count and count - 1 or -1 do
        local section = sections[index]
        if section.link < count and (section.type == SHT_SYMTAB or section.type == SHT_DYNSYM and not best) then
            best = section
        end
    end
    if best and best.size <= MOST_TABLE_BYTES then
        return {
            entries = read(best.offset, tonumber(best.size)),
            names = tonumber(sections[best.link].offset),
            read = read,
        },
            bytes
    end
end

local function open_table(pid, memory, module)
    if module.path == '[vdso]' then
        return read_table(function(offset, length)
            return memory.bytes(module.start + offset, length)
        end)
    end
    for _, path in ipairs({ '/proc/' .. pid .. '/root' .. module.path, '/proc/' .. pid .. '/exe' }) do
        local fd = system.open_to_read(path)
        if fd and system.read_at(fd, 0, HEAD_BYTES) == memory.bytes(module.start, HEAD_BYTES) then
            return read_table(function(offset, length)
                return system.read_at(fd, offset, length) or ''
            end)
        elseif fd then
            system.close(fd)
        end
    end
end

local function name_of(symbols, entry)
    return symbols.read(symbols.names + entry.name, MOST_NAME_BYTES):match('^[^%z@]*')
end

-- Of several names for one function, the shortest is the one that a programmer knows.
local function search(symbols, offset, start)
    local entries, name, value = ffi.cast('const sampler_symbol *', symbols.entries), nil, nil
    for index = 0, math.floor(#symbols.entries / 24) - 1 do
        local from = tonumber(entries[index].value)
        if
            from <= offset
            and (from == start or offset < from + tonumber(entries[index].size))
            and entries[index].info % 16 == STT_FUNC
        then
            local text = name_of(symbols, entries[index])
            if not name or from > value or from == value and #text < #name then
                name, value = text, from
            end
        end
    end
    return name, value
end

return function(pid, memory)
    local symbols = {}

    local function table_of(module)
        if module.symbols == nil then
            module.symbols = module.bias and open_table(pid, memory, module) or false
        end
        return module.symbols
    end

    -- The address of a variable that holds a pointer, if the module defines it.
    function symbols.variable(module, name)
        local found = table_of(module)
        local entries = found and ffi.cast('const sampler_symbol *', found.entries)
        for index = 0, found and math.floor(#found.entries / 24) - 1 or -1 do
            local entry = entries[index]
            if
                entry.info % 16 == STT_OBJECT
                and entry.size == 8
                and entry.section ~= 0
                and name_of(found, entry) == name
            then
                return module.bias + tonumber(entry.value)
            end
        end
    end

    -- The `start`, `module` and `name` of the function that holds an address. The unwind tables give its `start`, if
    -- they cover it.
    symbols.function_at = cached(function(module, address, start)
        local name, value
        if table_of(module) then
            name, value = search(module.symbols, address - module.bias, start and start - module.bias)
        end
        local from = value and value + module.bias or start or address
        return {
            start = from,
            module = module.name,
            name = name or ('%s+0x%x'):format(module.name, from - (module.bias or 0)),
        }
    end)

    return symbols
end
