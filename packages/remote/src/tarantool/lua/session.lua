-- The server's end of `ljprof record`. It is given the agent, and returns the function that opens
-- a session. All of a session hangs on one fiber's storage, so nothing is left when that fiber ends.

local agent = ...
local fiber = require('fiber')

require('jit').off(true, true)

-- Seconds of silence after which the client counts as gone. A slow link takes longer over the data.
local PATIENCE_RECORDING, PATIENCE_FETCHING = 5, 20
local WAKE_SECONDS = 0.025

local function text(value)
    return value and agent.escape(tostring(value):sub(1, 1000))
end

local function status_of(recording)
    return {
        server = text(recording.server_version),
        instance = text(recording.instance),
        startTime = math.floor(recording.start_time),
        seconds = recording.seconds,
        interval = recording.interval,
        elapsed = math.floor(recording:elapsed()),
        size = recording.size(),
        cycles = recording.cycles,
        cyclesNeeded = recording.cycles_needed,
        mayFlood = recording.may_flood,
        reason = recording.reason,
        finished = recording.finished,
        collected = recording.collected,
        cpuTime = recording.cpu_time and math.floor(recording.cpu_time),
    }
end

-- Each takes the session and the request, and returns a reply and some bytes.
local REQUESTS = {}

function REQUESTS.poll(session, request)
    if request.stop then
        session.recording:stop('request')
    end
    return status_of(session.recording), session.recording:read(request.most)
end

function REQUESTS.source(_, request)
    local file = request.file:gsub('%x%x', function(digits)
        return string.char(tonumber(digits, 16))
    end)
    return {done = true}, agent.source_of(file) or ''
end

function REQUESTS.close(session)
    session.recording:close()
    session.is_closed = true
    -- By the time of the reply, both fibers have seen that and ended.
    fiber.sleep(WAKE_SECONDS + 0.01)
    return {done = true}, ''
end

-- Silence is counted in this fiber's own steps, so a server that stalls does not blame the client.
local function attend(session)
    fiber.name('ljprof')
    while not session.is_closed and box.session.exists(session.connection) do
        fiber.sleep(WAKE_SECONDS)
        session.silence = session.silence + WAKE_SECONDS
        if session.silence > (session.recording.finished and PATIENCE_FETCHING or PATIENCE_RECORDING) then
            return
        end
    end
end

local function attend_to_the_end(session)
    pcall(attend, session)
    session.recording:stop('abandoned')
    session.recording:close()
end

return function(request)
    local session = {connection = box.session.id(), silence = 0}
    local recording, message, code = agent.open(request.options)
    if not recording then
        return {refusal = code, message = text(message)}, ''
    end
    session.recording = recording
    local ok, attendant = pcall(fiber.new, attend_to_the_end, session)
    if not ok then
        recording:close()
        return {refusal = 'failed', message = text(attendant)}, ''
    end
    attendant.storage[request.token] = function(next_request)
        session.silence = 0
        return REQUESTS[next_request.name](session, next_request)
    end
    return {fiber = attendant:id(), status = status_of(recording)}, ''
end
