-- Decides when to look at the thread next, and how many ticks each sample counts for.

-- Pauses may take this share of the time, and this many milliseconds of it can be saved up.
local PAUSE_SHARE, MOST_SAVED = 0.02, 10
-- In intervals. The mean step is one.
local LONGEST_STEP = 1.5
-- Where all of the sampler's work holds up the server, it may take this many milliseconds for each interval. The steps
-- get up to this many times as long for that, with which the end of a stall is still known to within two intervals.
local MOST_WORK, MOST_STRETCH = 0.2, 2
-- A sample counts for one tick for as long as the count stays this near to the thread's own clock.
local SLACK_TICKS = 2
-- If the thread has used more milliseconds of CPU than this unseen, no one sample can speak for them.
local MOST_UNSEEN = 1000
-- Waking the thread takes no more milliseconds of its CPU than this.
local MOST_FOR_WAKING = 0.05

-- By chance, n samples may miss the CPU of about sqrt(n) ticks. They take on up to this many times as much, and less
-- once work has been missed for certain. The count is of about the last REMEMBERED samples.
local CHANCE, REMEMBERED = 3, 1000

-- A sample counts for up to this many times the usual ticks. Of any more it takes one part in SHARERS.
local USUAL_WEIGHTS, SHARERS = 2, 16

local Pace = {}
Pace.__index = Pace

function Pace.new(interval, now, cpu)
    return setmetatable({
        interval = interval,
        due = now,
        allowance = MOST_SAVED,
        allowed_at = now,
        cpu = cpu,
        credit = 0,
        seen_at = now,
        seen_cpu = cpu,
        unwatched = 0,
        recent = 0,
        borrowed = 0,
        missed = 0,
        forgiven = 0,
        weight = 1,
        stretch = 1,
        pauses = {},
        count = 0,
    }, Pace)
end

-- The steps are random, so that they cannot keep time with the program. `work` is the CPU that the sampler has taken
-- from the server since the last call.
function Pace:next_look(now, work)
    self.allowance, self.allowed_at = math.min(MOST_SAVED, self.allowance + PAUSE_SHARE * (now - self.allowed_at)), now
    local wanted = math.min(work / MOST_WORK, MOST_STRETCH)
    self.stretch = work > 0 and math.max(1, self.stretch + (wanted - self.stretch) / SHARERS) or 1
    local step = self.interval * self.stretch * (LONGEST_STEP - math.random())
    self.due = math.max(math.max(self.due, now - self.interval / 2) + step, now - self.allowance / PAUSE_SHARE)
    self.planned = self.due - now
    return self.due
end

function Pace:add_pause(milliseconds)
    local microseconds = math.min(math.ceil(milliseconds * 1e3), 1e5)
    self.allowance, self.count = self.allowance - milliseconds, self.count + 1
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

-- The thread has used these milliseconds of CPU only because the sampler woke it.
function Pace:forgive(milliseconds)
    self.forgiven = self.forgiven + math.min(milliseconds, MOST_FOR_WAKING)
end

-- The thread was seen off the CPU, of which it had used `cpu` by then. After a late look, that says nothing of the
-- time before, in which it may have worked for as long as its clock shows.
function Pace:saw_asleep(now, cpu)
    local late = math.max(0, now - self.seen_at - LONGEST_STEP * self.stretch * self.interval)
    self.unwatched = self.unwatched + math.min(late, cpu - self.seen_cpu)
    self.seen_at, self.seen_cpu = now, cpu
end

-- A sample stands for the time since the thread was last seen. Returns how many of the `ticks` since the last sample
-- are beyond that, and beyond chance: they belong to work that was over before any look could catch it.
function Pace:excess_of(ticks, now)
    local kept = 1 - 1 / REMEMBERED
    self.recent = kept * self.recent + 1
    local by_chance = CHANCE * self.stretch * math.sqrt(self.recent)
    local most = math.max(0, by_chance - self.missed)
    local span = (now - self.seen_at + self.unwatched) / self.interval
    local borrowed = math.max(-by_chance, kept * self.borrowed + ticks - span)
    local excess = math.max(0, math.floor(borrowed - most))
    self.seen_at, self.unwatched, self.borrowed, self.missed = now, 0, borrowed - excess, kept * self.missed + excess
    return excess
end

-- The thread had used `before` milliseconds of CPU when it was asked to stop, and `after` when it did. Returns the
-- ticks of this sample, the CPU since the last one, and the ticks that nobody saw. Weighing by the thread's own
-- clock keeps the shares right where it waits for a core.
function Pace:charge(before, after, now)
    local unseen = before - self.cpu > MOST_UNSEEN + 10 * math.max(self.planned or 0, self.interval)
            and before - self.cpu
        or 0
    local used = after - self.cpu
    local accrued = (used - unseen - self.forgiven) / self.interval
    local excess = self:excess_of(accrued, now)
    self.cpu, self.seen_cpu, self.forgiven, self.credit = after, after, 0, self.credit + accrued - excess
    local owed = math.floor(self.credit + 0.5)
    local ticks = math.max(0, math.min(owed + SLACK_TICKS, math.max(1, owed - SLACK_TICKS)))
    -- After the sampler has been away, one stack would speak for all of that time. The next ones share in it.
    local own = math.floor(USUAL_WEIGHTS * self.weight + (after - before) / self.interval)
    ticks = ticks > own and own + math.floor((ticks - own) / SHARERS) or ticks
    self.credit, self.weight = self.credit - ticks, math.max(1, self.weight + (ticks - self.weight) / SHARERS)
    return ticks, used, math.floor(unseen / self.interval) + excess
end

return Pace
