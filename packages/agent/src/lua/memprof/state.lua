-- Finds memprof's own state in memory, by the look of its fields, with no need of symbols.

local bit, ffi = require('bit'), require('ffi')

if not pcall(ffi.typeof, 'ljprof2_visitor') then
    ffi.cdef([[
        typedef struct {
            uint32_t type, flags;
            uint64_t offset, address, physical_address, file_size, memory_size, align;
        } ljprof2_segment;
        typedef struct {
            char *base; const char *name; const ljprof2_segment *segments; uint16_t segment_count;
            uint64_t loads;
        } ljprof2_module;
        /* The layout of memprof's state since Tarantool 2.10.0. */
        typedef struct {
            void *vm; int state;
            struct {
                void *writer; char *context; size_t size; char *buffer;
                union { char *position; uint32_t position_low; };
                int error; uint8_t flags;
            } out;
            struct { void *allocate, *state; } allocator;
            struct { char *context, *buffer; size_t size; void *writer, *on_stop; } options;
            int error; uint32_t loads;
        } ljprof2_memprof;
        typedef int (*ljprof2_visitor)(ljprof2_module *, size_t, void *);
        int ljprof2_dl_iterate_phdr(ljprof2_visitor, void *) asm("dl_iterate_phdr");
        char *ljprof2_memmem(const void *, size_t, const void *, size_t) asm("memmem");
    ]])
end
local C = ffi.C

local PT_LOAD, PF_W = 1, 2

local state = { BUFFER_SIZE = 8 * 1024 * 1024, PROFILING = 1 }

-- Calls `visit` for the program and each library, until it returns true.
local function each_module(visit)
    local callback = ffi.cast('ljprof2_visitor', function(module)
        local ok, done = pcall(visit, module)
        return (done or not ok) and 1 or 0
    end)
    C.ljprof2_dl_iterate_phdr(callback, nil)
    callback:free()
end

-- The loader's count of the libraries that it has loaded.
function state.count_loads()
    local loads
    each_module(function(module)
        loads = tonumber(module.loads)
        return true
    end)
    return loads
end

-- The parts of memory that start as zeros, where a static variable such as memprof's state is.
function state.zeroed_areas()
    local areas = {}
    each_module(function(module)
        for index = 0, module.segment_count - 1 do
            local segment = module.segments[index]
            if segment.type == PT_LOAD and bit.band(segment.flags, PF_W) ~= 0 then
                local start = module.base + segment.address
                table.insert(areas, { from = start + segment.file_size, to = start + segment.memory_size })
            end
        end
    end)
    return areas
end

-- It follows no pointer, since it may be looking at anything.
local function is_running_memprof(candidate)
    local out, options, size = candidate.out, candidate.options, state.BUFFER_SIZE
    return candidate.state == state.PROFILING
        and candidate.vm ~= nil
        and candidate.error == 0
        and out.size == size
        and options.size == size
        and out.error == 0
        and out.flags == 0
        and out.writer ~= nil
        and out.writer == options.writer
        and options.on_stop ~= nil
        and out.context == options.context
        and out.buffer == options.buffer
        and out.buffer == out.context + 16
        and out.position >= out.buffer
        and out.position <= out.buffer + size
        and candidate.allocator.allocate ~= nil
end

-- The state, if exactly one place in `areas` looks like it.
function state.find(areas)
    local size, mark = ffi.sizeof('ljprof2_memprof'), ffi.new('uint64_t[1]', state.BUFFER_SIZE)
    local mark_offset, found = 32, {}
    for _, area in ipairs(areas) do
        local from = area.from + mark_offset
        while from < area.to do
            local at = C.ljprof2_memmem(from, area.to - from, mark, 8)
            if at == nil or at - mark_offset + size > area.to then
                break
            end
            local candidate = ffi.cast('ljprof2_memprof *', at - mark_offset)
            if ffi.cast('uintptr_t', at) % 8 == 0 and is_running_memprof(candidate) then
                table.insert(found, candidate)
            end
            from = at + 1
        end
    end
    return #found == 1 and found[1] or nil
end

return state
