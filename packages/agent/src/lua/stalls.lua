-- Writes the stalls of a recording: the long stretches in which the event loop did not turn. With `until_stall`, it is
-- also a flight recorder, which holds the last seconds of samples back until there has been a stall of that length.
-- All times are in milliseconds since the start.

local system = require('ljprof.system')

local SHORTEST_STALL = 50
-- What the flight recorder keeps before a stall and after it, and how long it follows one that does not end.
local BEFORE, AFTER, PATIENCE = 10000, 1000, 5000
local STRETCH, MOST_HELD_BYTES = 2000, 8 * 2 ^ 20

local Stalls = {}
Stalls.__index = Stalls

-- `samples` must have written its heading.
function Stalls.new(samples, until_stall)
    local self = setmetatable({ samples = samples, wanted = until_stall, write = samples.write }, Stalls)
    if until_stall then
        samples:line('until %d', until_stall)
        self.held, self.held_bytes = { { from = 0, bytes = 0 } }, 0
        function samples.write(text)
            self:hold(text)
        end
        samples:start_stretch(0, system.milliseconds('real'))
    end
    return self
end

-- The client is told of a Lua file only once, so that must not be dropped with its stretch.
function Stalls:hold(text)
    if text:find('^source ') then
        return self.write(text)
    end
    local stretch = self.held[#self.held]
    table.insert(stretch, text)
    stretch.bytes, self.held_bytes = stretch.bytes + #text, self.held_bytes + #text
end

-- Writes what is held, and lets all later lines through.
function Stalls:release()
    for _, stretch in ipairs(self.held or {}) do
        self.write(table.concat(stretch))
    end
    self.samples.write, self.held = self.write, nil
end

-- The loop has not turned between `from` and `now`.
function Stalls:goes_on(from, now)
    self.samples:note_turn(from, now)
    if self.held and now - from >= self.wanted then
        self:release()
        self.caught, self.stop_at = from, now + PATIENCE
    end
end

-- The loop has not turned between `from` and `to`, and then has.
function Stalls:ended(from, to)
    if to - from >= math.min(SHORTEST_STALL, self.wanted or SHORTEST_STALL) then
        self.samples:line('stall %.1f %.1f', from, to)
        self:goes_on(from, to)
        self.stop_at = from == self.caught and to + AFTER or self.stop_at
    end
    self.samples:note_turn(to, to)
end

-- To be called often, between samples.
function Stalls:forget_old(now)
    local held = self.held
    if held and (now >= held[#held].from + STRETCH or held[#held].bytes > MOST_HELD_BYTES / 8) then
        table.insert(held, { from = math.floor(now), bytes = 0 })
        self.samples:start_stretch(math.floor(now), system.milliseconds('real'))
        while held[2] and (held[2].from <= now - BEFORE - self.wanted or self.held_bytes > MOST_HELD_BYTES) do
            self.held_bytes = self.held_bytes - table.remove(held, 1).bytes
        end
    end
end

function Stalls:reason_to_stop(now)
    return self.stop_at and now >= self.stop_at and 'stall'
end

return Stalls
