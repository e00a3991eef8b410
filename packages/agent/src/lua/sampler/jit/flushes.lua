-- Notices when the compiler throws away all its traces. Machine code is freed only then, so its areas shrink, and the
-- first one moves. The cause is the limit that was near at the look before. Two flushes between looks count as one.

local MOST_TRACES_READ, MOST_MAKERS, MOST_MAKERS_WRITTEN, MOST_TRACES, PAGE = 32, 1000, 5, 65535, 4096

-- A limit counts as near if it could be reached in this many times the time since the last look.
-- Less than SLACK of a limit is as good as none.
local NEAR, SLACK, LEAST_MILLISECONDS = 3, 0.02, 2

-- The part of a limit that was still free at the last look, and how much of that the fastest growth yet seen would
-- have left after `milliseconds`. A limit that has never been seen half used is not near, however late the look.
local function room_of(gauge, limit, milliseconds)
    local free = math.max(0, 1 - gauge.level / limit)
    return free, gauge.peak < limit / 2 and free or free - NEAR * gauge.rate * milliseconds / limit
end

local function set_level(gauge, level, milliseconds)
    gauge.level, gauge.rate = level, math.max(gauge.rate, (level - (gauge.level or level)) / milliseconds)
    gauge.peak = math.max(gauge.peak, level)
end

return function(target, state, samples)
    local memory, layout, objects = target.memory, target.layout, target.objects
    local code, traces, last_time = { rate = 0, peak = 0 }, { rate = 0, peak = 0 }, 0
    local first_area, last_areas, known, makers, maker_count, made = 0, 0, {}, {}, 0, 0

    -- Code that is loaded from strings, or under numbered names, counts as one maker. That has `*` for the numbers.
    local function add_maker(trace, weight)
        local ok, chunk, first, last = pcall(objects.describe, trace.prototype)
        local key = ok and chunk and (chunk:find('^[@=]') and chunk:sub(1, 200):gsub('%d+', '*') .. ':' .. first or '')
        if key and not makers[key] and maker_count < MOST_MAKERS and objects.holds(trace.prototype, trace.start) then
            local line = objects.line_at(trace.prototype, trace.start + 4)
            makers[key], maker_count = { traces = 0, frame = { chunk, first, last, line } }, maker_count + 1
        end
        if key and makers[key] then
            local frame = makers[key].frame
            frame[1] = key ~= '' and frame[1] ~= chunk and '=' .. key:match('^.(.*):') or frame[1]
            makers[key].traces = makers[key].traces + weight
        end
    end

    -- Of many new traces, it reads some at even steps.
    local function count_traces()
        local array, length = state.trace_array()
        local new, count = {}, 0
        memory.preload(array, array + math.min(length, MOST_TRACES) * layout.reference)
        for number = 1, math.min(length, MOST_TRACES) - 1 do
            local address = objects.reference(array + number * layout.reference)
            new[#new + 1] = address ~= 0 and address ~= known[number] and number or nil
            known[number], count = address, count + (address ~= 0 and 1 or 0)
        end
        local step = math.max(1, #new / MOST_TRACES_READ)
        for place = 1 + math.random() * step, #new + 0.999, step do
            local trace = state.trace(new[math.floor(place)])
            if trace then
                add_maker(trace, step)
            end
        end
        made = made + #new
        return count
    end

    local function cause_of_flush(milliseconds)
        local maxtrace, maxmcode = state.parameter('maxtrace'), state.parameter('maxmcode')
        local area = math.max(1, math.ceil(state.parameter('sizemcode') * 1024 / PAGE)) * PAGE
        local most_code, most_traces =
            math.max(1, math.floor(maxmcode * 1024 / area)) * area, math.min(maxtrace, MOST_TRACES - 1)
        local free_code, left_code = room_of(code, most_code, milliseconds)
        local free_traces, left_traces = room_of(traces, most_traces, milliseconds)
        -- The array of traces grows up to the limit, and never shrinks.
        local is_code_near, are_traces_near =
            left_code < SLACK, left_traces < SLACK and select(2, state.trace_array()) > most_traces
        if is_code_near and are_traces_near then
            -- Both fill with the same traces. So the code decides, if it is full before or well after they are.
            local code_per_trace = made > 0 and code.level / made or code.rate / math.max(traces.rate, 1e-9)
            local code_to_come = code_per_trace * free_traces * most_traces / most_code
            is_code_near, are_traces_near =
                free_code < 1.25 * code_to_come + SLACK, code_to_come < 1.25 * free_code + SLACK
        end
        if is_code_near ~= are_traces_near then
            return is_code_near and 'maxmcode' or 'maxtrace', is_code_near and maxmcode or maxtrace
        end
        return is_code_near and 'limit' or 'other', 0
    end

    local function write_flush(time, milliseconds)
        local cause, limit = cause_of_flush(milliseconds)
        local ranked = {}
        samples:line('flush %d %d %s %d', time, made, cause, limit)
        for _, maker in pairs(makers) do
            table.insert(ranked, maker)
        end
        table.sort(ranked, function(a, b)
            return a.traces > b.traces
        end)
        for rank = 1, math.min(#ranked, MOST_MAKERS_WRITTEN) do
            samples:line('traces %d %d', samples:lua_frame(unpack(ranked[rank].frame)), ranked[rank].traces + 0.5)
        end
        known, makers, maker_count, made, code.level, traces.level = {}, {}, 0, 0, 0, 0
    end

    -- Returns whether flushes can be seen in this process.
    return function(time)
        local bytes, areas, area = state.machine_code()
        local milliseconds = math.max(LEAST_MILLISECONDS, time - last_time)
        last_time = time
        if not bytes or bytes == code.level and area == first_area then
            return bytes ~= nil
        elseif first_area ~= 0 and (area ~= first_area or areas < last_areas) then
            write_flush(time, milliseconds)
        end
        first_area, last_areas = area, areas
        set_level(code, bytes, milliseconds)
        set_level(traces, count_traces(), milliseconds)
        return true
    end
end
