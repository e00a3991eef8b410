-- Finds what the program has moved behind the walk's back, from a place that had not been read to one that had.
--
-- The walk remembers the places that data moves through: threads, channels, every table that is not small, and the
-- small tables and upvalues that are nearest to the roots or hold a large table. At its end, moments.lua has all of
-- them that have changed read again within one slice, called a moment, so that each object is found where it is then.
-- A large table is only copied in that slice.

local fingerprints = require('ljprof.heap.fingerprints')
local layout = require('ljprof.heap.layout')
local new_copies = require('ljprof.heap.copies').new
local new_places = require('ljprof.heap.places')
local stream = require('ljprof.heap.stream')

local K, OBJECT = layout.types, stream.operations.OBJECT

local MOST_NEAR_PLACES = 6144
-- Past this many tables, only a huge one has its holders looked for.
local MOST_SEARCHES, HOLDER_LEVELS = 2048, 2
-- Any table that has changed is copied while the copies are this small. Otherwise it is read as it stands.
local LEAST_COPY_BYTES, COPY_SHARE_OF_HEAP = 128 * 1024, 1 / 200
-- If more of its samples change even during that reading, copies may take as much as a moment has time for.
local MOST_CHANGES = 2

return function(anchors, batch, births, tables, cuts, members, sample, pace)
    local small_places, middle_places, huge_places = new_places(), new_places(), new_places()
    -- The places that have changed, by address.
    local is_again = {}
    local review = { is_near_roots = true, entries_gone = 0, unsettled = 0, is_again = is_again }
    review.small_places, review.middle_places, review.huge_places = small_places, middle_places, huge_places
    local share = COPY_SHARE_OF_HEAP * 1024 * collectgarbage('count')
    local copies = new_copies(anchors, math.max(LEAST_COPY_BYTES, share), pace.is_long_over, batch.is_compiled)
    -- For each table that this moment has set aside, its copy, or else its samples.
    local kept, samples_of_huge, samples_of_other = {}, {}, {}
    -- What huge tables held when they were first met. What they have lost when they are read is in `entries_gone`.
    local held_when_met, searches = {}, 0
    -- The slice of the last moment, and the collections before it.
    local moment, collections, unsettled, has_reserved, is_late = nil, 0, 0, false, false

    function review.is_in_moment()
        return moment == pace.slices
    end

    function review.remember(kind, object)
        if not is_again[object] then
            small_places.add(object, fingerprints.of(kind, object))
        elseif kind ~= K.THREAD and not review.is_in_moment() then
            is_late = true
        end
    end

    -- Most upvalues are marked as never assigned.
    local function is_small_place(kind, object)
        return kind == K.UPVALUE and layout.header_byte(object, 3) == 0 or kind == K.TABLE and tables.is_small(object)
    end

    function batch.before_flush()
        sample.draw()
        for index = 1, (review.is_near_roots or review.is_in_moment()) and batch.count or 0 do
            local operation, kind, object = batch.operations[index], batch.kinds[index], batch.addresses[index]
            if operation == OBJECT and is_small_place(kind, object) then
                review.remember(kind, object)
            end
        end
        review.is_near_roots = review.is_near_roots and small_places.count < MOST_NEAR_PLACES
    end

    -- A large table may be replaced before all of it has been read, and so may the small one that wraps it.
    local function remember_holders(value)
        for _ = 1, HOLDER_LEVELS do
            value = cuts.holder_of(value)
            local holder, kind = layout.address_of(value)
            if not is_small_place(kind, holder) then
                return
            end
            review.remember(kind, holder)
        end
    end

    -- True if the table must be left to the end: it is huge, or this moment has no time for it.
    function review.sets_aside(object)
        if review.is_in_moment() and not tables.is_small(object) and tables.is_strong(object) then
            kept[object] = kept[object] or copies.make(object) or fingerprints.sample(object, {})
            return true
        elseif not moment and not tables.is_small(object) and tables.is_strong(object) then
            held_when_met[object] = tables.is_huge(object) and fingerprints.count_holding(object) or nil
            if not review.is_near_roots and (tables.is_huge(object) or searches < MOST_SEARCHES) then
                searches = searches + 1
                remember_holders(layout.value_at(object))
            end
        end
        return tables.is_huge(object)
    end

    -- Gives the most samples that differed at any pause from those of the `slice`.
    local function read_as_it_stands(object, after_piece, samples, slice)
        local changes, held = 0, held_when_met[object] and fingerprints.count_holding(object)
        local function compare()
            if slice ~= pace.slices then
                local count = fingerprints.count_changes(object, samples)
                held = held and count > changes and math.max(held, fingerprints.count_holding(object)) or held
                slice, changes = pace.slices, math.max(changes, count)
            end
        end
        compare()
        local function after_each_piece()
            after_piece()
            compare()
        end
        local is_whole = tables.read(object, after_each_piece, not moment)
        review.entries_gone = review.entries_gone + (held and held_when_met[object] - held or 0)
        held_when_met[object] = nil
        return is_whole and changes or math.huge
    end

    -- False if the collector may have freed some of what the copy had, as the program has changed the table since.
    local function read_copy(object, after_piece, copy)
        local checked = collections
        return tables.read_copy(object, after_piece, copy, function()
            local is_collected = checked < births.collections
            checked = births.collections
            return is_collected and copy.fingerprint ~= fingerprints.of(K.TABLE, object)
        end)
    end

    -- The `after_piece` of a table that `was_left` to the end may read others, but none that was left too.
    function review.read_table(object, after_piece, was_left)
        local aside, is_huge = kept[object], tables.is_huge(object)
        local places = is_huge and huge_places or middle_places
        -- Like a small place, one that has changed is read in every later moment, unless that would cost too much.
        local stays_changed = is_again[object] and not is_huge
        kept[object] = nil
        if aside and aside.shelf and read_copy(object, after_piece, aside) then
            return places.add(object, not stays_changed and aside.fingerprint or nil)
        elseif tables.is_small(object) or not tables.is_strong(object) then
            review.unsettled = review.unsettled + (tables.read(object, after_piece) and 0 or 1)
            return
        end

        if not moment then
            members.watch(object)
        end
        is_late = is_late or (is_huge or stays_changed) and not aside
        aside = aside and not aside.shelf and aside
        local samples = aside or fingerprints.sample(object, was_left and samples_of_huge or samples_of_other)
        local changes = read_as_it_stands(object, after_piece, samples, aside and moment or pace.slices)
        places.add(object, changes == 0 and not stays_changed and fingerprints.of(K.TABLE, object) or nil)
        if moment and is_huge and changes > MOST_CHANGES then
            unsettled = unsettled + 1
            has_reserved = copies.allow(object) or has_reserved
        elseif aside and not is_huge and changes > 0 then
            has_reserved = copies.allow(object) or has_reserved
        end
    end

    -- Begins a moment in this slice, and has `read_all` read what is due. Tells whether it was too short for that,
    -- whether there is new room for copies, and whether the collector has ended a marking meanwhile.
    function review.read_at_once(read_all)
        moment, collections, unsettled, has_reserved, is_late = pace.slices, births.collections, 0, false, false
        read_all()
        copies.release_all()
        kept = {}
        return is_late, has_reserved, births.collections > collections
    end

    -- `unsettled` then counts the tables that never stood still.
    function review.finish()
        moment, review.unsettled = nil, review.unsettled + unsettled
    end

    return review
end
