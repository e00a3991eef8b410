-- The program and the libraries that a process has mapped.

local linux = require('ljprof.sampler.linux')
local system = require('ljprof.system')

local PT_LOAD, PT_GNU_EH_FRAME, ELF_MAGIC = 1, 0x6474e550, 0x464c457f
-- An unknown address may be in a library that has just been loaded. The list is then read again, after this many times
-- the CPU that it last took, or at most after this long.
local REST_PER_READING, MOST_REST_MILLISECONDS = 50, 1000

-- Reads the `bias` of a module's addresses, the place of its `eh_frame_header`, and its writable `data`.
local function read_headers(memory, module)
    local start = module.start
    if memory.u32(start) ~= ELF_MAGIC then
        return
    end
    local first = start + memory.u64(start + 32)
    for header = first, first + 56 * (memory.u16(start + 56) - 1), 56 do
        local kind, address = memory.u32(header), memory.u64(header + 16)
        module.bias = module.bias or kind == PT_LOAD and start - (address - address % 4096) or nil
        if kind == PT_GNU_EH_FRAME and module.bias then
            module.eh_frame_header = module.bias + address
        elseif kind == PT_LOAD and memory.u32(header + 4) % 4 >= 2 then
            table.insert(
                module.data,
                { from = module.bias + address, to = module.bias + address + memory.u64(header + 40) }
            )
        end
    end
end

return function(pid, memory)
    local modules, ranges, known, due = { all = {} }, {}, {}, -math.huge

    function modules.reread()
        local by_file, last_known, cpu = {}, known, system.milliseconds('thread')
        modules.all, ranges, known, due = {}, {}, {}, linux.now() + MOST_REST_MILLISECONDS
        for line in linux.read_file('/proc/' .. pid .. '/maps'):gmatch('[^\n]+') do
            local from, to, rights, offset, inode, path = line:match('^(%x+)-(%x+) (%S+) (%x+) %S+ (%d+) *(.*)')
            from, to, path = tonumber('0x' .. from), tonumber('0x' .. to), path:gsub(' %(deleted%)$', '')
            local file, key = inode .. ' ' .. path, inode .. ' ' .. path .. ' ' .. from
            if
                tonumber('0x' .. offset) == 0
                and (inode ~= '0' or path == '[vdso]')
                and not (by_file[file] and rights:find('w'))
            then
                by_file[file] = last_known[key] or { start = from, path = path, name = path:match('[^/]*$'), data = {} }
                known[key], by_file[file].code = by_file[file], {}
            end
            local module = by_file[file]
            if rights:find('x') then
                table.insert(ranges, { from = from, to = to, module = module })
            end
            if rights:find('x') and module and #module.code == 0 then
                table.insert(modules.all, module)
                if not module.bias then
                    read_headers(memory, module)
                end
            end
            if rights:find('x') and module then
                table.insert(module.code, ranges[#ranges])
            end
        end
        due = math.min(due, linux.now() + REST_PER_READING * (system.milliseconds('thread') - cpu))
    end

    local function range_at(address)
        local low, high = 1, #ranges
        while low <= high do
            local middle = math.floor((low + high) / 2)
            if address < ranges[middle].from then
                high = middle - 1
            elseif address >= ranges[middle].to then
                low = middle + 1
            else
                return ranges[middle]
            end
        end
    end

    -- The module whose code holds `address`. Compiled Lua is in none, and a fiber's stack ends in the address 0.
    function modules.at(address)
        if address > 0 and not range_at(address) and linux.now() > due then
            modules.reread()
        end
        return (range_at(address) or {}).module
    end

    return modules
end
