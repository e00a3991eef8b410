-- Decides when to look at the thread next, and counts the pauses, for which it slows down.

-- Pauses may take this share of the time, and this many milliseconds of it can be saved up.
local PAUSE_SHARE, MOST_SAVED = 0.02, 10
-- Where all of the sampler's work holds up the server, it may take this many milliseconds for each interval. The steps
-- get up to this many times as long for that, with which the end of a stall is still known to within two intervals.
local MOST_WORK, MOST_STRETCH = 0.2, 2
-- With the switches and the colder caches, a stop costs the server about three times its pause. So the steps also get
-- up to MOST_STRETCH times as long to keep the pauses of an interval to these milliseconds, or to this share if more.
local USUAL_PAUSE, USUAL_PAUSE_SHARE = 0.08, 0.008
-- Where CPU is scarce, the server's throughput comes first. These are for each core that the two have to share.
local MOST_WORK_IF_SCARCE, MOST_STRETCH_IF_SCARCE = 0.15, 16
-- A change is spread over about so many steps, so that a step owes little to what the last look found.
local STEPS = 16

local function approach(stretch, wanted)
    return math.max(1, stretch + (wanted - stretch) / STEPS)
end

-- In mean steps.
local Pace = { LONGEST_STEP = 1.5 }
Pace.__index = Pace

-- The mean step is planned to be `stretch` intervals. With the looks that come late, it is `spacing`.
function Pace.new(interval, now)
    return setmetatable({
        interval = interval,
        due = now,
        allowance = MOST_SAVED,
        planned_at = now,
        paused = 0,
        for_work = 1,
        for_pauses = 1,
        stretch = 1,
        slip = 0,
        spacing = 1,
        pauses = {},
        count = 0,
    }, Pace)
end

-- The steps are random, so that they cannot keep time with the program.
function Pace:step()
    return self.interval * self.stretch * (Pace.LONGEST_STEP - math.random())
end

-- `work` is the CPU that the sampler has taken from the server since the last call. `cores` is all that they have
-- between them, if that is scarce: one core, or a quota that is used up.
function Pace:next_look(now, work, cores)
    self.allowance = math.min(MOST_SAVED, self.allowance + PAUSE_SHARE * (now - self.planned_at))
    local wanted = cores and math.min(work / MOST_WORK_IF_SCARCE, MOST_STRETCH_IF_SCARCE) / cores
        or math.min(work / MOST_WORK, MOST_STRETCH)
    self.for_work = work > 0 and approach(self.for_work, wanted) or 1
    local usual_pause = math.max(USUAL_PAUSE, USUAL_PAUSE_SHARE * self.interval)
    self.for_pauses, self.paused = approach(self.for_pauses, math.min(self.paused / usual_pause, MOST_STRETCH)), 0
    self.stretch = math.max(self.for_work, self.for_pauses, -self.allowance / PAUSE_SHARE / STEPS / self.interval)

    local due = self.next_due or self.due + self:step()
    self.due = due >= now and due or now + self.interval * self.stretch * math.random()
    self.planned_at, self.next_due = now, nil
    -- One look that is very late says little of the next.
    local slip = math.min((self.due - due) / self.interval, self.spacing)
    self.slip = self.slip + (slip - self.slip) / STEPS
    self.spacing = self.stretch + self.slip
    return self.due
end

-- A stop has had to wait for so long. The looks that fell due meanwhile would have found the same, and are left out.
-- Gives the intervals that they stand for.
function Pace:skip(milliseconds)
    local count = 0
    self.next_due = self.due + self:step()
    while self.next_due < self.due + milliseconds do
        count, self.next_due = count + 1, self.next_due + self:step()
    end
    return count * self.stretch
end

function Pace:add_pause(milliseconds)
    local microseconds = math.min(math.ceil(milliseconds * 1e3), 1e5)
    self.allowance, self.paused, self.count = self.allowance - milliseconds, self.paused + milliseconds, self.count + 1
    self.pauses[microseconds] = (self.pauses[microseconds] or 0) + 1
end

-- In microseconds.
function Pace:pause_at(quantile)
    local seen = 0
    for microseconds = 0, 1e5 do
        seen = seen + (self.pauses[microseconds] or 0)
        if seen >= quantile * self.count then
            return microseconds
        end
    end
end

return Pace
