-- Finds what the collector starts from. The layout of the VM's global state differs between releases, so it is
-- searched, and no pointer in it is followed before it is known to be readable.

local bit, ffi = require('bit'), require('ffi')
local coroutines = require('ljprof.heap.coroutines')
local layout = require('ljprof.heap.layout')

local words, pointer, REFERENCE, K = layout.words, layout.pointer, layout.reference, layout.types

local GLOBALS, REGISTRY, MAIN_THREAD, FINALIZERS, FFI, BASIC_METATABLE = 0, 1, 2, 3, 4, 5
local GLOBAL_STATE_WORDS, MOST_THREAD_WORDS, MOST_ROOTS = 256, 40, 48

local roots = { FINALIZERS = FINALIZERS }

function roots.global_state()
    return pointer(layout.address_of(coroutines.running()) + layout.thread.global)
end

-- The main thread stands right before the global state, which points to it.
local function find_main_thread(global)
    for field = global, global + GLOBAL_STATE_WORDS, REFERENCE do
        local thread = pointer(field)
        local is_near = thread % 2 == 0 and thread < global and thread >= global - MOST_THREAD_WORDS
        if is_near and layout.type_of(thread) == K.THREAD and pointer(thread + layout.thread.global) == global then
            return thread
        end
    end
end

-- The table of finalizers is its own metatable.
local function is_finalizer_table(object)
    return layout.type_of(object) == K.TABLE and pointer(object + layout.table.metatable) == object
end

-- Until 2024 it was the environment of ffi.gc. Now it is in the list of roots, which starts with '__index'.
local function find_finalizers(system, global)
    local environment = layout.address_of(debug.getfenv(ffi.gc))
    if is_finalizer_table(environment) then
        return environment
    end
    for field = global, global + GLOBAL_STATE_WORDS, REFERENCE do
        if pointer(field) == layout.address_of('__index') then
            for index = 1, MOST_ROOTS do
                local object = pointer(field + REFERENCE * index)
                local is_object = object % 2 == 0 and system.is_readable(4 * object, layout.table.size)
                if is_object and is_finalizer_table(object) then
                    return object
                end
            end
        end
    end
end

-- The table that interns strings is a pointer, a mask and a count.
function roots.string_slots()
    local global = roots.global_state()
    for field = global, global + GLOBAL_STATE_WORDS, 2 do
        local mask, count = words[field + 2], words[field + 3]
        local is_mask = mask >= 255 and mask < 2 ^ 31 and bit.band(mask, mask + 1) == 0
        if is_mask and count >= 100 and count <= 2 * mask and words[field] % 8 == 0 and words[field] > 0 then
            return mask + 1
        end
    end
end

-- A list of {root's number, address}, the main thread, and the table of finalizers, which is not in the list.
function roots.find(system)
    local global = roots.global_state()
    local main = assert(find_main_thread(global), 'the main thread cannot be found')
    local list = {
        { GLOBALS, pointer(main + layout.thread.environment) },
        { REGISTRY, (layout.address_of(debug.getregistry())) },
        { MAIN_THREAD, main },
        -- It has the metatables of C types, and the functions of callbacks.
        { FFI, (layout.address_of(debug.getfenv(ffi.metatype))) },
    }
    local samples = { '', 0, true, print, coroutines.running(), ffi.new('int') }
    for index = 0, #samples do
        local metatable = debug.getmetatable(samples[index])
        if metatable then
            table.insert(list, { BASIC_METATABLE, (layout.address_of(metatable)) })
        end
    end
    return list, main, find_finalizers(system, global)
end

return roots
