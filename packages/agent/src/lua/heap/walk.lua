-- Walks the whole heap from its roots, as a coroutine that yields whenever its slice of time is used up.

local coroutines = require('ljprof.heap.coroutines')
local layout = require('ljprof.heap.layout')
local new_anchors = require('ljprof.heap.anchors')
local new_batch = require('ljprof.heap.batch')
local new_ctypes = require('ljprof.heap.ctypes')
local new_names = require('ljprof.heap.names')
local new_prototypes = require('ljprof.heap.prototypes')
local new_scan = require('ljprof.heap.scan')
local new_tables = require('ljprof.heap.tables')
local new_threads = require('ljprof.heap.threads')
local compile = require('ljprof.heap.compiler')
local roots = require('ljprof.heap.roots')
local stream = require('ljprof.heap.stream')

local K, T, O, words = layout.types, layout.table, stream.operations, layout.words

-- Tables of more slots are left to the end, so that a snapshot that is cut short has the code and its names.
local HUGE_SLOTS = 4096
-- The clock is read once for this many small steps, each of a microsecond or so.
local STEPS_UNTIMED = 32

-- `own` lists the agent's objects, through which the walk would reach itself.
return function(system, options, output, own)
    local anchors, walk = new_anchors(), {}
    local pending, deferred, huge = anchors.stack(), anchors.stack(), anchors.stack()
    local batch, known = new_batch(anchors, pending, output), { plain = {}, sizes = {} }
    local scan = new_scan(anchors, batch, pending, deferred, known)
    local deadline, steps, stop_compiling = 0, 0, nil

    local function pause()
        if output.length >= stream.FULL or system.milliseconds('steady') >= deadline then
            coroutines.yield()
        end
    end

    local function pause_at_times()
        steps = (steps + 1) % STEPS_UNTIMED
        return steps == 0 and pause()
    end

    local function run()
        batch.exclude(coroutines.running())
        for _, value in ipairs(own) do
            batch.exclude(value)
        end
        local list, thread_size = roots.find(system)
        local names = new_names(system, options, batch, output, pause_at_times, pause)
        local prototypes = new_prototypes(batch, output, names, pause_at_times)
        local read_thread = new_threads(anchors, batch, output, scan, prototypes, thread_size, not options.path, pause)
        local learn_ctype = new_ctypes(output, known)
        for _, root in ipairs(list) do
            batch.add(O.ROOT, layout.type_of(root[2]), root[2], root[1])
        end
        batch.flush()
        names.add_modules()
        pause()
        stop_compiling = compile({ layout, stream, batch, scan })
        output.fact('compiled', stop_compiling and 1 or 0)

        local slots = anchors.slots(2)
        local huge_slot, deferred_slot = slots + layout.SLOT, slots + 2 * layout.SLOT
        local tables = new_tables(batch, scan, known)

        local function read_deferred()
            local kind, object = deferred.pop_into(deferred_slot)
            if kind == K.PROTOTYPE then
                prototypes.read(object)
            elseif kind == K.THREAD then
                read_thread(object)
            elseif kind == K.CDATA then
                learn_ctype(object)
                pending.push(kind, object)
            elseif words[object + T.array_size] + words[object + T.mask] >= HUGE_SLOTS then
                huge.push(kind, object)
            else
                tables.read(object, pause)
            end
        end

        -- Reads all that has been met, but for huge tables.
        local function settle()
            repeat
                if deferred.balance() then
                    read_deferred()
                elseif pending.balance() then
                    scan.pending()
                    batch.flush()
                end
                pause()
            until not (deferred.balance() or pending.balance())
        end

        settle()
        while huge.balance() do
            tables.read(select(2, huge.pop_into(huge_slot)), settle)
            settle()
        end

        local string_slots = roots.string_slots()
        output.fact('freeStringSlots', string_slots and 4 * layout.reference * (string_slots - batch.strings))
        output.fact('unsettledTables', tables.unsettled)
    end

    local thread = coroutines.create(run)

    -- Walks for about this long, or until the output is full. True means that the walk has ended.
    function walk.step(milliseconds)
        deadline = system.milliseconds('steady') + milliseconds
        local ok, problem = coroutines.resume(thread)
        anchors.publish()
        assert(ok, problem)
        return coroutines.status(thread) == 'dead'
    end

    function walk.objects()
        return batch.objects
    end

    function walk.close()
        return stop_compiling and stop_compiling()
    end

    return walk
end
