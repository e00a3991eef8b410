-- The server's end of `ljprof record`: the function that opens a session. All of a session hangs on
-- one fiber's storage, so nothing is left when that fiber ends.

local fiber = require('fiber')
local console_bytes = require('ljprof.console_bytes')
local engines = require('ljprof.engines')
local escape = require('ljprof.escape')
local facts = require('ljprof.facts')
local failure = require('ljprof.failure')
local source_of = require('ljprof.sources')
local system = require('ljprof.system')

-- After this many seconds without a request, a profiler that runs in the server stops. Its data is kept.
local PATIENCE = 5
-- A sampler with no end of its own stops after this many, as the link may be dead though the server is not told.
local LONG_PATIENCE = 900
local WAKE_SECONDS = 0.1

local function text(value)
    return value and escape(tostring(value):sub(1, 1000))
end

local function status_of(session)
    local recording = session.recording
    local status = recording.engine.status and recording.engine.status() or {}
    status.engine, status.size = recording.engine.name, recording.engine.size()
    status.server, status.instance = text(facts.version), text(facts.instance())
    status.startTime, status.elapsed = math.floor(recording.start_time), math.floor(recording:elapsed())
    status.seconds, status.interval = recording.seconds, recording.interval
    status.reason, status.finished = recording.reason, recording.finished
    status.cpuTime = recording.cpu_time and math.floor(recording.cpu_time)
    status.fallback = text(recording.fallback)
    status.requests = session.requests or recording.every and session.count_requests()
    status.errors, status.firstError = recording.errors, text(recording.first_error)
    return status
end

local function send_ahead(bytes)
    return console_bytes(system, bytes)
end

-- Each takes the session and the request, and returns a reply and some bytes.
local REQUESTS = {}

function REQUESTS.poll(session, request)
    if request.stop then
        session.recording:stop('request')
    end
    local status, engine = status_of(session), session.recording.engine
    local piece = engine.read(request.most, send_ahead)
    if request.rewind and engine.rewind then
        engine.rewind()
    end
    status.offset = engine.offset and engine.offset()
    return status, piece
end

function REQUESTS.source(_, request)
    local file = request.file:gsub('%x%x', function(digits)
        return string.char(tonumber(digits, 16))
    end)
    return { done = true }, failure.protected(source_of)(system, file) or ''
end

function REQUESTS.close(session)
    session.recording:close()
    session.is_closed = true
    -- By the time of the reply, both fibers have seen that and ended.
    fiber.sleep(WAKE_SECONDS + 0.01)
    return { done = true }, ''
end

-- Silence is counted in this fiber's own steps, so a server that stalls does not blame the client.
local function attend(session)
    fiber.name('ljprof')
    while not session.is_closed and box.session.exists(session.connection) do
        fiber.sleep(WAKE_SECONDS)
        session.silence = session.silence + WAKE_SECONDS
        local patience = session.recording.engine.name ~= 'sampler' and PATIENCE
            or session.recording.every and LONG_PATIENCE
        if patience and session.silence > patience then
            session.recording:stop('silence')
        end
    end
end

local function attend_to_the_end(session)
    pcall(attend, session)
    session.recording:stop('abandoned')
    session.recording:close()
end

-- Counts the requests that the service takes while it is recorded, less those of this session.
local function count_requests(session)
    local before = facts.requests()
    function session.count_requests()
        local own = session.is_binary and session.polls or 0
        return before and math.max(0, facts.requests() - before - own)
    end
    session.recording:on_stop(function()
        session.requests = session.count_requests()
    end)
end

return function(request)
    local session =
        { connection = box.session.id(), is_binary = box.session.type() == 'binary', silence = 0, polls = 0 }
    request.options.own_fiber = not session.is_binary and fiber.id() or nil
    local recording, message, code = failure.protected(engines.open)(system, request.options)
    if not recording then
        return { refusal = code, message = text(message) }, ''
    end
    session.recording = recording
    count_requests(session)
    local ok, attendant = pcall(fiber.new, attend_to_the_end, session)
    if not ok then
        recording:close()
        return { refusal = 'failed', message = text(attendant) }, ''
    end
    attendant.storage[request.token] = function(next_request)
        session.silence, session.polls = 0, session.polls + 1
        local reply, bytes = REQUESTS[next_request.name](session, next_request)
        return reply, send_ahead(bytes)
    end
    return { fiber = attendant:id(), status = status_of(session) }, ''
end
