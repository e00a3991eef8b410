-- The life of one recording: its limits, and the order in which it stops.
--
-- An engine is a function that takes the recording and its options, starts a profiler, and returns a table:
--
--   name        What took the data.
--   size()      The bytes that it has recorded.
--   read(most)  The next piece of them, where there is no file to write. A second argument sends a piece at once
--               if the link allows, and otherwise gives it back.
--   check()     A reason to stop, if it has one.
--   finish()    Stops the profiler. False means that it must be called again later.
--   status()    More facts for the client. An engine may leave this out, and the next two.
--   rewind()    Empties its file, if all of it has been read.
--   offset()    Where in that file the next piece starts.

local failure = require('ljprof.failure')

local Recording = {}
Recording.__index = Recording

local CHECK_MILLISECONDS, FINISH_MILLISECONDS = 10, 5000

local function run_all(steps)
    while #steps > 0 do
        pcall(table.remove(steps))
    end
end

-- `limits` has `path`, `seconds`, `interval` and `max_size`, and may have `every` or `until_stall`.
function Recording.new(system, limits)
    return setmetatable({
        system = system,
        path = limits.path,
        seconds = limits.seconds,
        interval = limits.interval,
        max_size = limits.max_size,
        every = limits.every,
        until_stall = limits.until_stall,
        may_yield = true,
        errors = 0,
        after_stop = {},
        after_close = {},
    }, Recording)
end

-- If the engine fails, all that it has done so far is undone.
function Recording:start(engine, options)
    self:reset_clocks()
    local ok, result = pcall(engine, self, options)
    if not ok then
        run_all(self.after_stop)
        run_all(self.after_close)
        error(result, 0)
    end
    self.engine = result
end

function Recording:reset_clocks()
    local milliseconds = self.system.milliseconds
    self.start_time, self.steady_start, self.cpu_start =
        milliseconds('real'), milliseconds('steady'), milliseconds('process')
end

-- `step` runs when the profiler has stopped, however that came about. The last one given runs first.
function Recording:on_stop(step)
    table.insert(self.after_stop, step)
end

function Recording:on_close(step)
    table.insert(self.after_close, step)
end

function Recording:elapsed()
    return self.duration or self.system.milliseconds('steady') - self.steady_start
end

-- Calls `work`. An error in it is counted, and never reaches the service.
function Recording:attempt(work, ...)
    local ok, result = pcall(work, ...)
    if not ok then
        self.errors, self.first_error = self.errors + 1, self.first_error or failure.describe(result)
    end
    return ok, result
end

-- It is not `finished` until the engine has written all.
function Recording:stop(reason)
    if not self.reason then
        self.reason, self.duration = reason, math.ceil(self:elapsed())
        self.cpu_time = self.system.milliseconds('process') - self.cpu_start
    end
    if self.finished or self.is_stopping then
        return
    end
    self.is_stopping = true
    local ok, done = self:attempt(self.engine.finish)
    self.is_stopping, self.finished = false, done or not ok
    if self.finished then
        run_all(self.after_stop)
        run_all(self.path and self.after_close or {})
    end
end

function Recording:wait_for_finish()
    local waited = 0
    while not self.finished and waited < FINISH_MILLISECONDS do
        self.system.sleep(CHECK_MILLISECONDS, self.may_yield)
        -- Another fiber may be copying a large dump.
        waited = self.is_stopping and self.may_yield and 0 or waited + CHECK_MILLISECONDS
        self:stop()
    end
end

-- For when no fiber will run again.
function Recording:stop_at_once(reason)
    self.may_yield, self.is_watched = false, false
    self:stop(reason)
    self:wait_for_finish()
end

-- Stops, and lets go of what was not read.
function Recording:close()
    self:stop('request')
    run_all(self.after_close)
end

-- Stops if a limit is reached.
function Recording:check()
    local reason = self.reason
    if not reason then
        local ok, trouble = self:attempt(self.engine.check)
        reason = not ok and 'failed'
            or trouble
            or self.engine.size() >= self.max_size and 'size'
            or self:elapsed() >= self.seconds * 1e3 and 'time'
    end
    if reason then
        self:stop(reason)
    end
end

-- The same, for a callback or a finalizer.
function Recording:check_without_yield()
    local may_yield = self.may_yield
    self.may_yield = false
    self:attempt(self.check, self)
    self.may_yield = may_yield
end

-- Runs in a fiber of its own, which enforces the limits whatever becomes of the client.
function Recording:watch()
    local fiber = self.system.fiber
    fiber.name('ljprof')
    local is_cancelled = not pcall(function()
        while not self.finished do
            fiber.sleep((self.engine.check_milliseconds or CHECK_MILLISECONDS) / 1e3)
            self:check()
        end
    end)
    if is_cancelled then
        self:stop_at_once('cancelled')
    end
end

return Recording
