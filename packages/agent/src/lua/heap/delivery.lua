-- Takes a snapshot's bytes to the user's file or to the client, without making garbage of them. The collector may not
-- run again before the heap has doubled, so strings of all those bytes would add a third to it.

local ffi = require('ffi')

-- Each request makes garbage. So it waits this long for a whole piece, and on a console it carries several.
-- A slow link must still bring a whole reply before the client counts as silent.
local WAIT_MILLISECONDS, STEP_MILLISECONDS, MOST_REPLY_BYTES = 1000, 2, 512 * 1024

-- More than the garbage of a reply and of the next request.
local REQUEST_BYTES = 48 * 1024

local delivery = {}

function delivery.to_file(recording, output)
    local output_file = require('ljprof.output')
    local fd, self = output_file.create(recording), {}
    local limit = output_file.size_limit(recording)

    function self.flush()
        local system, length = recording.system, output.length
        local is_written = output.delivered + length < 2 * limit
            and system.write_bytes(fd, output.bytes, length) == length
        self.trouble = (not is_written or output.delivered + length > limit) and 'disk' or self.trouble
        return length > 0 and output.drop(length)
    end

    return self
end

function delivery.to_client(recording, output, collector)
    local system = recording.system
    -- One string carries every whole piece. It starts as the snapshot's own header, so it is no one else's string.
    local carrier = ffi.string(output.bytes, output.piece)
    local self = { carrier = carrier, flush = function() end }

    local function take()
        if not recording.finished then
            ffi.copy(ffi.cast('char *', carrier), output.bytes, #carrier)
            output.drop(#carrier)
            return carrier
        end
        -- The client asks for no more once it has heard of the end.
        local rest = ffi.string(output.bytes, output.length)
        output.length, output.delivered = 0, output.delivered + #rest
        return rest
    end

    function self.read(_, send_ahead)
        local deadline, piece = system.milliseconds('steady') + WAIT_MILLISECONDS, ''
        local enough = output.delivered + MOST_REPLY_BYTES - #carrier
        repeat
            local is_last = recording.finished
            if is_last or output.length >= #carrier then
                piece = send_ahead(collector.exempt(take))
            else
                system.sleep(STEP_MILLISECONDS, true)
            end
        until is_last or piece ~= '' or output.delivered > enough or system.milliseconds('steady') >= deadline
        collector.postpone(REQUEST_BYTES)
        return piece
    end

    return self
end

return delivery
