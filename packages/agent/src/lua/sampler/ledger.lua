-- Turns the thread's CPU into the ticks that each sample counts for.
--
-- A look comes at a random time, so every sample stands for the time between two looks. The thread's own clock only
-- corrects that slowly: more of it has passed before a sample of long work than before one of short requests.

local Pace = require('ljprof.sampler.pace')

-- The count is corrected once it is further than this from the clock. Each sample takes one part in SHARERS of that.
local SLACK_TICKS, SHARERS = 2, 16
-- If the thread has used more milliseconds of CPU than this unseen, no sample can speak for them.
local MOST_UNSEEN = 1000
-- Waking the thread takes no more milliseconds of its CPU than this.
local MOST_FOR_WAKING = 0.05

-- By chance, n samples may miss the CPU of about sqrt(n) ticks. They take on up to this many times as much, and less
-- once work has been missed for certain. The count is of about the last REMEMBERED samples.
local CHANCE, REMEMBERED = 3, 1000

local Ledger = {}
Ledger.__index = Ledger

-- `cpu` is what the thread has used before the recording.
function Ledger.new(pace, now, cpu)
    return setmetatable({
        pace = pace,
        cpu = cpu,
        credit = 0,
        fraction = 0,
        seen_at = now,
        seen_cpu = cpu,
        unwatched = 0,
        recent = 0,
        borrowed = 0,
        missed = 0,
        forgiven = 0,
    }, Ledger)
end

-- The thread has used these milliseconds of CPU only because the sampler woke it.
function Ledger:forgive(milliseconds)
    self.forgiven = self.forgiven + math.min(milliseconds, MOST_FOR_WAKING)
end

-- The thread was seen off the CPU, of which it had used `cpu` by then. After a late look, that says nothing of the
-- time before, in which it may have worked for as long as its clock shows.
function Ledger:saw_asleep(now, cpu)
    local late = math.max(0, now - self.seen_at - Pace.LONGEST_STEP * self.pace.stretch * self.pace.interval)
    self.unwatched = self.unwatched + math.min(late, cpu - self.seen_cpu)
    self.seen_at, self.seen_cpu = now, cpu
end

-- A sample stands for the time since the thread was last seen. Returns how many of the `ticks` since the last sample
-- are beyond that, and beyond chance: they belong to work that was over before any look could catch it.
function Ledger:excess_of(ticks, now)
    local kept = 1 - 1 / REMEMBERED
    self.recent = kept * self.recent + 1
    local by_chance = CHANCE * self.pace.stretch * math.sqrt(self.recent)
    local most = math.max(0, by_chance - self.missed)
    local span = (now - self.seen_at + self.unwatched) / self.pace.interval
    local borrowed = math.max(-by_chance, kept * self.borrowed + ticks - span)
    local excess = math.max(0, math.floor(borrowed - most))
    self.seen_at, self.unwatched, self.borrowed, self.missed = now, 0, borrowed - excess, kept * self.missed + excess
    return excess
end

-- The thread had used `cpu` when it stopped, and had worked on in the kernel for `delay` after it was asked to. Returns
-- the ticks of this sample, the CPU since the last one, and the ticks that nobody saw.
function Ledger:charge(cpu, delay, now)
    local pace, used = self.pace, cpu - self.cpu
    local step = pace.spacing * pace.interval
    local unseen = used - delay > MOST_UNSEEN + 10 * step and used - delay - step or 0
    local accrued = (used - unseen - self.forgiven) / pace.interval
    local excess = self:excess_of(accrued, now)
    local weight = pace.spacing + pace:skip(delay)
    self.cpu, self.seen_cpu, self.forgiven, self.credit = cpu, cpu, 0, self.credit + accrued - excess

    local owed = self.credit - weight
    local beyond_slack = owed - math.max(-SLACK_TICKS, math.min(owed, SLACK_TICKS))
    self.fraction = self.fraction + math.max(0, weight + beyond_slack / SHARERS)
    local ticks = math.floor(self.fraction + 0.5)
    self.fraction, self.credit = self.fraction - ticks, self.credit - ticks
    return ticks, used, math.floor(unseen / pace.interval) + excess
end

-- At the end, gives the ticks that are left because the samples were too few. `cpu` is nil if the thread has ended.
function Ledger:close(cpu)
    local left = self.credit + ((cpu or self.seen_cpu) - self.seen_cpu) / self.pace.interval
    return left > SHARERS * self.pace.spacing and math.floor(left) or 0
end

return Ledger
