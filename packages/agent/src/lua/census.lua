-- Samples where fibers wait, in rounds. A fiber's stack cannot change until it runs again, so it is read once for
-- each wait. Where there are too many to read, a random few of each kind are read and stand for the rest.
--
-- A `source` shows the fibers:
--
--   list(is_old)  All of them, the newest first. It may stop at one for which `is_old` is true.
--   mark(fiber)   A value that changes whenever the fiber runs, and its kind: fibers of different kinds wait in
--                 different places. The kind is false while it runs. Nil if it has ended, or is not the program's.
--   read(fiber)   Its stack, mark and kind; nil while it runs, and no kind if its frames were unreadable. A stack has
--                 `is_request`, `is_idle`, and `define(samples)`, which gives its number in the samples.
--   refresh()     Makes the next marks those of this moment. A source whose marks always are leaves it out.
--   at_one_moment(prepare, copy)
--                 Calls `copy` while no fiber can move, and gives true; or does nothing. A source that has it also has
--                 `copy(fiber)` and `decode(copied)`, the halves of `read`.
--   marks_places  True if a mark changes only with the fiber's place. A fiber may then have run unnoticed, so once one
--                 of a kind has moved, none of that kind is taken to be still.
--
-- A fiber that has not run since the first round is `still`. Unless it serves a request, its time is not counted
-- until it does run, so that fibers with nothing to do do not hide the others.

local lively = require('ljprof.lively')
local picks = require('ljprof.picks')

-- How many still fibers the first round and each later one read, and how many a round checks.
local FIRST_READS, STILL_READS, STILL_CHECKS = 600, 4, 250
-- All still fibers are checked at least this often.
local SWEEP_MILLISECONDS = 4000
-- How many places of fibers that have ended are looked at, and for how many rounds.
local MOST_VACANT, VACANT_ROUNDS = 128, 100

return function(source, samples)
    local census, count_lively = {}, lively.new_counter(source)
    -- By fiber: its `mark`, and its `stack` if that has been read.
    local known, moving = {}, {}
    -- The still fibers, and by kind their `count`, how many have been `read`, and those `unread`.
    local still, next_still, kinds, still_requests = {}, 1, {}, {}
    local last_time

    -- For each stack: its amount, and in how many waits that were not counted before.
    local function add(amounts, stack, amount)
        local number = stack:define(samples)
        local sum = amounts[number] or { amount = 0, waits = 0 }
        sum.amount, sum.waits = sum.amount + amount, sum.waits + (stack.is_counted and 0 or 1)
        amounts[number], stack.is_counted = sum, true
    end

    local function add_time(amounts, stack, amount)
        return stack and not stack.is_idle and add(amounts, stack, amount)
    end

    local function write(head, amounts, is_due)
        local parts = { head }
        for number, sum in pairs(amounts) do
            table.insert(parts, ('%d:%.1f:%d'):format(number, sum.amount, sum.waits))
        end
        return (parts[2] or is_due) and samples:line('%s', table.concat(parts, ' '))
    end

    local function weight_of(entry)
        return entry.kind.count / entry.kind.read
    end

    local function begin()
        for _, fiber in ipairs(source.list(function() end)) do
            local mark, name = source.mark(fiber)
            if mark and not known[fiber] then
                local kind = kinds[name] or { count = 0, read = 0, unread = {} }
                local entry = { fiber = fiber, mark = mark, kind = kind }
                kinds[name], known[fiber], kind.count = kind, entry, kind.count + 1
                table.insert(kind.unread, entry)
                table.insert(still, entry)
            end
        end
    end

    -- A still fiber has run. The wait that it was in is counted now.
    local function set_moving(entry, waited)
        if entry.stack and not entry.stack.is_request then
            add_time(waited, entry.stack, weight_of(entry))
        end
        entry.kind.count, entry.kind.read = entry.kind.count - 1, entry.kind.read - (entry.stack and 1 or 0)
        entry.kind, entry.stack, still_requests[entry], moving[entry.fiber] = nil, nil, nil, entry
    end

    -- The kinds take turns, so that a small one is read whole however large another is. With `is_over`, this
    -- takes each fiber as it is now, whether or not it has run.
    local function read_still(most, is_over)
        repeat
            local has_more = false
            for _, kind in pairs(kinds) do
                local entry = kind.unread[1] and picks.draw(kind.unread)
                if entry and entry.kind then
                    local stack, mark = source.read(entry.fiber)
                    if stack and (is_over or mark == entry.mark) then
                        entry.stack, kind.read, still_requests[entry] = stack, kind.read + 1, stack.is_request or nil
                    else
                        set_moving(entry)
                    end
                    most = most - 1
                end
                has_more = has_more or kind.unread[1] ~= nil
            end
        until not has_more or most <= 0 or is_over and is_over()
    end

    -- The waits of the fibers that turn out to have run are counted until `time`.
    local function check_still(count, time)
        local waited = {}
        for entry in pairs(still_requests) do
            if source.mark(entry.fiber) ~= entry.mark then
                set_moving(entry, waited)
            end
        end
        for _ = 1, math.min(count, #still) do
            next_still = still[next_still] and next_still or 1
            local entry = still[next_still]
            if entry.kind and (entry.kind.moves or source.mark(entry.fiber) ~= entry.mark) then
                entry.kind.moves = source.marks_places
                set_moving(entry, waited)
            end
            if entry.kind then
                next_still = next_still + 1
            else
                still[next_still] = still[#still]
                still[#still] = nil
            end
        end
        write(('waited %d'):format(time), waited)
    end

    local function is_old(fiber)
        local entry = known[fiber]
        return entry and entry.mark and source.mark(fiber) == entry.mark
    end

    -- Counts the fibers whose stacks are known, all at one moment, and gives the others in a list for each kind. The
    -- place of a fiber that has ended is still looked at: a short-lived fiber that takes it may come and go between the
    -- listing and the look.
    local function count_moving(counted, amounts, span)
        for _, fiber in ipairs(source.list(is_old)) do
            if not known[fiber] then
                known[fiber] = { fiber = fiber }
                moving[fiber] = known[fiber]
            end
        end
        local vacant, lists = 0, {}
        for fiber, entry in pairs(moving) do
            if not counted[fiber] then
                lively.follow(source, entry, lists)
                add_time(amounts, entry.stack, span)
                entry.vacant_rounds = not entry.mark and (entry.vacant_rounds or 0) + 1 or nil
                vacant = vacant + (entry.mark and 0 or 1)
                if not entry.mark and (vacant > MOST_VACANT or entry.vacant_rounds > VACANT_ROUNDS) then
                    known[fiber], moving[fiber] = nil, nil
                end
            end
        end
        return lists
    end

    -- `time` is in milliseconds since the start.
    function census.round(time)
        if not last_time then
            last_time = 0
            begin()
            read_still(FIRST_READS)
        end
        local amounts, span = {}, time - last_time
        last_time = time
        local function add_wait(stack, amount)
            add_time(amounts, stack, amount)
        end
        local counted = count_lively(moving, span, add_wait)
        check_still(math.max(STILL_CHECKS, #still * span / SWEEP_MILLISECONDS), time - span)
        read_still(STILL_READS)
        picks.read(source, count_moving(counted, amounts, span), span, add_wait)
        for entry in pairs(still_requests) do
            add(amounts, entry.stack, weight_of(entry) * span)
        end
        write(('waits %d'):format(time), amounts, true)
    end

    local function write_still(with_requests)
        local counts = {}
        for _, entry in ipairs(still) do
            if entry.kind and entry.stack and (with_requests or not entry.stack.is_request) then
                add(counts, entry.stack, weight_of(entry))
            end
        end
        write('still', counts)
    end

    -- Writes where the fibers are that have stood still until `time`.
    function census.write_still(time)
        next_still = 1
        check_still(#still, time)
        write_still(false)
    end

    -- In place of all rounds: writes where every fiber is now. It reads them until `is_over()`.
    function census.write_all(is_over)
        begin()
        read_still(math.huge, is_over)
        write_still(true)
    end

    return census
end
