-- Walks the whole heap from its roots, as a coroutine that yields whenever its slice of time is used up.

local copies = require('ljprof.heap.copies')
local coroutines = require('ljprof.heap.coroutines')
local fingerprints = require('ljprof.heap.fingerprints')
local layout = require('ljprof.heap.layout')
local new_anchors = require('ljprof.heap.anchors')
local new_batch = require('ljprof.heap.batch')
local new_births = require('ljprof.heap.births')
local new_channels = require('ljprof.heap.channels')
local new_ctypes = require('ljprof.heap.ctypes')
local new_cuts = require('ljprof.heap.cuts')
local new_lists = require('ljprof.heap.lists')
local new_members = require('ljprof.heap.members')
local new_names = require('ljprof.heap.names')
local new_pace = require('ljprof.heap.pace')
local new_prototypes = require('ljprof.heap.prototypes')
local new_review = require('ljprof.heap.review')
local new_sample = require('ljprof.heap.sample')
local new_scan = require('ljprof.heap.scan')
local new_tables = require('ljprof.heap.tables')
local new_threads = require('ljprof.heap.threads')
local compile = require('ljprof.heap.compiler')
local roots = require('ljprof.heap.roots')
local take_moments = require('ljprof.heap.moments')
local stream = require('ljprof.heap.stream')

local K, O = layout.types, stream.operations

-- One descent that takes this many slices may be following a list that grows.
local MANY_SLICES = 8
-- The longer an object waits, the likelier it is to be replaced. So with this many waiting, no large table adds more.
local CROWDED_SEGMENTS = 16
-- An object that waits only for this many others is most unlikely to be both freed and large.
local SHORT_WAIT = 16 * 1024
local FREED = 'the table has been freed'

-- `own` lists the agent's objects, through which the walk would reach itself.
return function(system, options, output, own, collector)
    local anchors, pace, walk = new_anchors(), new_pace(system, output), {}
    local pending, level, deferred = anchors.stack(), anchors.stack(), anchors.stack()
    local postponed, huge, in_hand = anchors.stack(), anchors.stack(), anchors.new(1)
    local batch, known = new_batch(anchors, pending, output), { plain = {}, sizes = {} }
    local scan = new_scan(anchors, batch, deferred, known)
    local births = new_births(anchors, batch, pace, collector.is_known)
    local pause, stop_compiling = pace.pause, nil

    local function run()
        stop_compiling = compile({ layout, stream, batch, births, scan, fingerprints, copies })
        batch.is_compiled = stop_compiling ~= nil
        output.fact('compiled', batch.is_compiled and 1 or 0)
        local list, main, finalizers = roots.find(system)
        for _, value in ipairs({ coroutines.running(), unpack(own) }) do
            batch.leave_out(layout.address_of(value))
        end
        -- The finalizers come last, when the objects that they belong to are known.
        if finalizers then
            batch.exclude(finalizers)
        end
        local names = new_names(system, options, batch, output, pace.pause_at_times, pause)
        local prototypes = new_prototypes(batch, output, names, pace.pause_at_times)
        local read_thread = new_threads(anchors, batch, output, prototypes, main, not options.path, pause)
        local read_channel, learn_ctype = new_channels(batch, known, pause), new_ctypes(output, known)
        for _, root in ipairs(list) do
            batch.add(O.ROOT, layout.type_of(root[2]), root[2], root[1])
        end
        batch.flush()
        names.add_modules()
        pause()

        local tables = new_tables(batch, scan, known, finalizers)
        local lists = new_lists(anchors, batch, scan, tables)
        local cuts = new_cuts(anchors, batch, tables, lists)
        local members, sample = new_members(tables), new_sample(batch, tables, lists)
        local review = new_review(anchors, batch, births, tables, cuts, members, sample, pace)

        -- The objects that had been met when nothing was waiting, and those that were freed in a short wait.
        local waiting_since, freed_soon = 0, 0

        local function read_table(value)
            if value then
                review.read_table(layout.address_of(value), pause)
            end
        end

        -- `value` keeps the object alive through any pause.
        local function read_deferred(value)
            local object, kind = layout.address_of(value)
            if kind == K.NIL then
                freed_soon = freed_soon + (batch.objects - waiting_since < SHORT_WAIT and 1 or 0)
            elseif kind == K.PROTOTYPE then
                prototypes.read(object)
            elseif kind == K.THREAD or kind == K.USERDATA then
                if (kind == K.THREAD and read_thread or read_channel)(object) then
                    review.remember(kind, object)
                end
            elseif kind == K.CDATA then
                learn_ctype(object)
                pending.push(kind, object)
            elseif review.sets_aside(object) then
                huge.push(kind, object)
            elseif #pending.segments > CROWDED_SEGMENTS and not tables.is_small(object) then
                postponed.push(kind, object)
            else
                read_table(value)
            end
        end

        local function read_small(stack)
            scan.pending(stack)
            -- The links of a list that is read from its posts need not stand.
            cuts.keep(lists.is_reading and 0 or batch.count)
            batch.flush()
        end

        local checked_slice

        -- Reads all that has been met, but for huge tables. It goes depth first, which takes the least memory; and
        -- level by level where the nearest objects matter most.
        local function settle()
            local began, patience = pace.slices, MANY_SLICES
            waiting_since = batch.objects
            repeat
                if checked_slice ~= pace.slices then
                    checked_slice = pace.slices
                    cuts.check()
                end
                if not review.is_in_moment() then
                    lists.follow(pause)
                end
                if pace.slices - began > patience then
                    lists.read_ends(pending, pause)
                    patience = 2 * (pace.slices - began)
                end
                local is_by_levels = review.is_near_roots or review.is_in_moment()
                if deferred.balance() then
                    read_deferred(deferred.pop())
                elseif pending.balance() and not is_by_levels then
                    read_small(pending)
                elseif level.balance() then
                    read_small(level)
                elseif pending.balance() then
                    level.swap(pending)
                elseif postponed.balance() then
                    waiting_since = batch.objects
                    read_table(postponed.pop())
                end
                pause()
            until not (deferred.balance() or pending.balance() or level.balance() or postponed.balance())
        end

        -- That takes too long to keep it alive meanwhile. Until its next piece comes, it counts as cut.
        local function read_huge(object)
            local ok, problem = pcall(review.read_table, object, function()
                batch.report_cut(in_hand[1])
                settle()
                return in_hand[1] or error(FREED, 0)
            end, true)
            assert(ok or problem == FREED, problem)
        end

        local function read_all()
            settle()
            review.is_near_roots = false
            while huge.balance() do
                in_hand[1] = huge.pop()
                if in_hand[1] then
                    read_huge((layout.address_of(in_hand[1])))
                    settle()
                end
            end
        end

        local stacks_by_rank = { deferred, level, pending }
        local function again(rank, kind, object)
            stacks_by_rank[rank].push(kind, object)
        end

        read_all()
        local string_slots = roots.string_slots()
        output.fact('freeStringSlots', string_slots and 4 * layout.reference * (string_slots - batch.strings))
        output.fact('entriesGone', review.entries_gone)
        take_moments(review, lists, members, sample, output, pace, again, read_all)
        if finalizers then
            batch.forget(finalizers)
            batch.add(O.ROOT, K.TABLE, finalizers, roots.FINALIZERS)
            batch.flush()
            read_all()
        end
        output.fact('unsettledTables', review.unsettled)
        output.fact('freedUnread', anchors.freed)
        output.fact('freedAfterLongWait', anchors.freed - freed_soon)
        output.fact('birthsMissed', births.may_have_missed() and 1)
    end

    local thread = coroutines.create(run)

    local function go_on()
        anchors.hold(true)
        if births.catch_up() then
            assert(coroutines.resume(thread))
        end
        births.end_slice()
        anchors.hold(false)
    end

    -- Walks for about this long, or until the output is full. True means that the walk has ended.
    function walk.step(milliseconds)
        pace.begin_slice(milliseconds)
        -- The collector should not see the anchors while they hold.
        collector.stand_still(go_on)
        collector.catch_up(pace.is_long_over)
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
