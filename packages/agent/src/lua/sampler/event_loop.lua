-- Follows the event loop from look to look, and tells `stalls` for how long it has not turned.
--
-- libev sets its clock just before the loop waits for work, and just after. So while a fiber runs, that clock says when
-- the turn began. All times are in milliseconds of the steady clock.

return function(stalls, start, interval)
    local loop = {}
    -- The loop's clock at the last look, when the turn began, and when it was last seen to go on.
    local clock, from, seen

    -- The turn has ended after it was last seen, and no later than `latest`. A loop that has waited ever since has set
    -- its clock at that very end. Where the sampler was long away, only what it saw is claimed.
    local function end_turn(latest, is_idle)
        local unseen = latest - seen
        local rest = unseen > math.max(seen - from, 2 * interval) and interval / 2 or is_idle and unseen or unseen / 2
        stalls:ended(from - start, seen + math.max(rest, 0) - start)
        clock, from = nil, nil
    end

    function loop.is_idle(now, turned_at)
        if from then
            end_turn(turned_at > clock and turned_at or now, turned_at > clock)
        end
    end

    -- Returns when the turn began, since the start. Outside a fiber, the thread may not have left its wait for work, in
    -- which the clock stands still. There it is late only since `woke_at`.
    function loop.is_busy(now, turned_at, woke_at)
        if from and turned_at ~= clock then
            end_turn(turned_at, false)
        end
        clock, from, seen = turned_at, not woke_at and turned_at or from or math.max(turned_at, woke_at), now
        stalls:goes_on(from - start, now - start)
        return from - start
    end

    return loop
end
