-- Writes version 2 of the samples format, which docs/recording-format.md describes. It numbers chunks,
-- frames and fibers, and writes each one's definition before its first use.

local blank = require('ljprof.blank')
local escape = require('ljprof.escape')
local excerpt = require('ljprof.excerpt')

local MOST_NAME_BYTES, MOST_REMEMBERED_BYTES, MOST_SOURCES = 256 * 1024, 4 * 1024 * 1024, 2000
-- Numbers go on counting across cuts, so that stretches can be joined. Past this they start again.
local MOST_NUMBER = 1e6
-- Half the shortest stall.
local LONG_TURN_MILLISECONDS = 25

local Samples = {
    -- The frame that stands for those that are left out, and how many of a deep stack's are kept round it.
    LEFT_OUT = 0,
    INNER_FRAMES = 500,
    OUTER_FRAMES = 12,
    -- The frames for the VM's own work, by its state.
    STATE_MARKERS = { G = '[gc]', X = '[jit exit]', J = '[jit compiler]' },
}
Samples.__index = Samples

local function escape_word(text)
    return (escape(text):gsub(' ', '%%20'))
end

-- `options` has `sources` and `full_source`, as the agent's start() takes them, and `every`, the milliseconds between
-- cuts. `on_file`, if it is given, is told of each new frame in a Lua file.
function Samples.new(write, options, on_file)
    return setmetatable({
        write = write,
        options = options,
        on_file = on_file,
        counts = { chunk = 0, frame = 0, fiber = 0, stack = 0 },
        stretch = 0,
        latest = -1,
        numbers = {},
        remembered_bytes = 0,
        files = {},
        touched = {},
    }, Samples)
end

function Samples:line(format, ...)
    self.write(format:format(...) .. '\n')
end

function Samples:begin(about)
    self:line('ljprof samples 2\nengine %s\nstart %.0f\ninterval %d', about.engine, about.start_time, about.interval)
    for _, name in ipairs({ 'server', 'instance', 'fallback', 'waiting' }) do
        if about[name] then
            self:line('%s %s', name, escape(about[name]))
        end
    end
    if self.options.every then
        self:cut(0, about.start_time)
    end
end

-- At `time`, the event loop had not turned since `turn`.
function Samples:note_turn(turn, time)
    self.is_stalled, self.latest = time - turn > LONG_TURN_MILLISECONDS, math.max(self.latest, time)
end

-- A cut waits for a stall to end, so that one stretch has all of it; but not for longer than a stretch.
function Samples:is_cut_due(time)
    local every = self.options.every
    return every and time >= self.cut_due + (self.is_stalled and every or 0)
end

-- Starts a stretch that needs no earlier definition. It is now `time` since the start, and `clock` since 1970. The
-- numbers of frames and stacks hold only for as long as `stretch` stays the same.
function Samples:start_stretch(time, clock)
    self:line('cut %.0f %.0f', time, clock)
    self.numbers, self.remembered_bytes, self.stretch = {}, 0, self.stretch + 1
    for kind, count in pairs(self.counts) do
        self.counts[kind] = count > MOST_NUMBER and 0 or count
    end
end

-- The same, at a multiple of `every`, and with its own list of files.
function Samples:cut(time, clock)
    local every = self.options.every
    local boundary = time - time % every
    local at = math.floor(math.max(boundary, self.latest + 1))
    self:start_stretch(at, clock - time + at)
    self.cut_due, self.files, self.touched = boundary + every, {}, {}
end

function Samples:remember(key, value)
    -- What is forgotten is defined again, so memory is bounded and nothing is lost.
    if self.remembered_bytes > MOST_REMEMBERED_BYTES then
        self.numbers, self.remembered_bytes = {}, 0
    end
    self.numbers[key], self.remembered_bytes = value, self.remembered_bytes + #key + 100
    return value
end

function Samples:define(kind, record, text)
    local key = record .. ' ' .. text
    if self.numbers[key] then
        return self.numbers[key]
    end
    self.counts[kind] = self.counts[kind] + 1
    self:line('%s %d %s', record, self.counts[kind], escape(text))
    return self:remember(key, self.counts[kind])
end

function Samples:touch(name, first, last, line, prototype)
    local file = name:sub(1, 1) == '@' and #name < 4096 and name:sub(2)
    if file and not self.touched[file] and #self.files < MOST_SOURCES then
        self.touched[file] = {}
        table.insert(self.files, file)
    end
    if self.touched[file] and self.on_file then
        self.on_file(self, file, first .. ' ' .. last, prototype)
    end
    if self.touched[file] then
        self.touched[file][first > 0 and first or -line] = first > 0 and { first = first, last = last }
            or { line = line }
    end
end

-- A Lua function is its chunk's name and its `first` and `last` lines. Its frame runs `line`, or 0 if unknown.
function Samples:lua_frame(name, first, last, line, prototype)
    local key = 'name ' .. name:sub(1, MOST_NAME_BYTES)
    local chunk = self.numbers[key]
    if not chunk then
        local no_sources = self.options.sources == false
        local is_kept = self.options.full_source and not no_sources
        local text = is_kept and key:sub(6) or blank.chunk_name(key:sub(6), no_sources)
        chunk = self:remember(key, self:define('chunk', 'chunk', text))
    end
    local count = self.counts.frame
    local frame = self:define('frame', 'function', chunk .. ' ' .. first .. ' ' .. line)
    if self.counts.frame > count then
        self:touch(name, first, last, line, prototype)
    end
    return frame
end

-- `record` is 'builtin', 'request' or 'marker'.
function Samples:named_frame(record, name)
    return self:define('frame', record, name)
end

-- `symbol` is the function that holds `address`: its `start`, its `module`, and its `name` if it has one.
function Samples:native_frame(address, symbol)
    local key = ('symbol %x %s %s'):format(symbol.start, escape_word(symbol.module), escape(symbol.name or ''))
    if not self.numbers[key] then
        self:line('%s', key)
        self:remember(key, true)
    end
    return self:define('frame', 'native', ('%x'):format(address))
end

function Samples:fiber(name)
    local key = name and 'named ' .. name
    return not name and 0
        or self.numbers[key]
        or self:remember(key, self:define('fiber', 'fiber', blank.fiber_name(name)))
end

-- The stack of a fiber that waits. `frames` are innermost first.
function Samples:stack(fiber, frames)
    return self:define('stack', 'stack', fiber .. ' ' .. table.concat(frames, ' '))
end

-- `time` and `turn` are in milliseconds since the start, and `own` and `others` are milliseconds of CPU.
-- `frames` are innermost first.
function Samples:sample(sample)
    self:note_turn(sample.turn or sample.time, sample.time)
    self:line(
        'sample %d %d %d %d %s %s %d %s',
        sample.time,
        sample.ticks,
        sample.own * 1e3,
        (sample.others or 0) * 1e3,
        sample.turn and ('%.1f'):format(sample.turn) or '-',
        sample.state,
        sample.fiber or 0,
        table.concat(sample.frames, ' ')
    )
end

function Samples:source(file, text)
    self:line('source %s %s', escape_word(file), escape(text))
end

function Samples:about_file(word, file)
    self:line('%s %s', word, escape_word(file))
end

-- Writes the part of each Lua file that the samples touch. `source_of` gives a file's text.
function Samples:excerpts(source_of)
    for _, file in ipairs(self.options.sources ~= false and self.files or {}) do
        local ok, text = pcall(source_of, file)
        if ok and text and not self.options.full_source then
            local touched = {}
            for _, part in pairs(self.touched[file]) do
                table.insert(touched, part)
            end
            text = blank.source(text)
            text = text and excerpt(text, touched)
        end
        if ok and text then
            self:source(file, text)
        end
    end
end

-- `run` has the count of `errors`, and the `first_error`.
function Samples:errors(run)
    if run.errors > 0 then
        self:line('errors %d %s', run.errors, escape(run.first_error:sub(1, 1000)))
    end
end

-- `ending` has those too, and the `duration` and the `reason`.
function Samples:finish(ending)
    self:errors(ending)
    self:line('stopped %s\nend %d', ending.reason, ending.duration)
end

return Samples
