-- The end of the walk. It finds which of the places that review.lua remembers have changed, and takes moments until all
-- of them have been read within one. Members and lists follow.

local K = require('ljprof.heap.layout').types

-- A moment has no time for more tables of the middle size. If more have changed, they are read again only once.
local FEW_TABLES = 1024
-- A place may be as it was when it is looked at, and differ in the moment. So there are several of both.
local MOMENTS, MOST_MOMENTS, LOOKS = 3, 8, 4
local LOOK_MILLISECONDS, MOMENT_MILLISECONDS = 1, 4
-- There are fewer moments once they have written as much as the walk before them, and this much.
local LEAST_OUTPUT_BYTES = 1024 * 1024

local function ignore() end

-- `again` is given objects by their rank from 1 to 3, and `read_all` reads them.
return function(review, lists, members, sample, output, pace, again, read_all)
    local small_places, middle_places, is_again = review.small_places, review.middle_places, review.is_again
    local has_changes, large_count, is_crowded = false, 0, false

    local function again_large(kind, object)
        large_count, has_changes = large_count + 1, true
        is_again[object] = large_count <= FEW_TABLES or nil
        again(1, kind, object)
    end

    -- A moment may have no time for all the threads of a busy server.
    local function again_small(kind, object)
        -- What was once a list's last node leads to all that has been appended, if only to be dropped again.
        if lists.is_node(object) then
            return
        end
        is_again[object], has_changes = true, true
        -- A list is read at the end, and its holder with it.
        if not lists.look_in(object) then
            again(kind == K.THREAD and 3 or 2, kind, object)
        end
    end

    local function again_member(object)
        return is_again[object] or again(3, K.TABLE, object)
    end

    local function begin_lists()
        lists.begin()
        pace.prolong(MOMENT_MILLISECONDS / 2)
        lists.follow(pace.is_over)
    end

    local function take_moment(is_for_lists)
        for _ = 2, has_changes and LOOKS or 1 do
            small_places.find_changed(ignore, pace.pause_at_times, true)
            if middle_places.count <= FEW_TABLES then
                middle_places.find_changed(ignore, pace.pause, true)
            end
        end
        small_places.find_changed(again_small, pace.pause_at_times, true)
        -- As far as time allows, the larger tables are looked at in the moment itself.
        pace.next_slice()
        pace.prolong(LOOK_MILLISECONDS)
        if not is_crowded then
            large_count = 0
            middle_places.find_changed(again_large, pace.pause)
            is_crowded = large_count > FEW_TABLES
        end
        review.huge_places.find_changed(again_large, pace.pause)
        if is_for_lists then
            begin_lists()
        end
        pace.prolong(MOMENT_MILLISECONDS / (is_for_lists and 2 or 1))
        return review.read_at_once(read_all)
    end

    local function take_moments()
        local most_output, was_collected = output.size() + math.max(output.size(), LEAST_OUTPUT_BYTES), false
        for count = 1, MOST_MOMENTS do
            local is_late, has_reserved, is_collected = take_moment()
            local enough = (MOMENTS - (output.size() > most_output and 1 or 0)) * (is_late and 2 or 1)
            -- Right after a collection, a moment has the most time before the next. No other would have more.
            if is_collected and was_collected or count >= enough and not (has_reserved or is_collected) then
                return
            end
            was_collected = is_collected
        end
    end

    -- Places and members may be nodes too, so the lists have the last word.
    local function read_members_and_lists()
        repeat
            if lists.are_some_read then
                pace.next_slice()
                begin_lists()
            elseif lists.are_due() then
                take_moment(true)
            end
            lists.follow(pace.pause)
            if not lists.are_some_read then
                members.visit_changed(again_member, read_all)
            end
            lists.read(read_all)
            read_all()
        until not lists.are_due()
    end

    sample.each(again_member, read_all)
    take_moments()
    read_members_and_lists()
    review.finish()
end
