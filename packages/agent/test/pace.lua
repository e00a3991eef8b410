local Pace = require('ljprof.sampler.pace')

local tests = {}

local function expect_stops_in_a_minute(interval, stops_by_pause)
    for pause, stops in pairs(stops_by_pause) do
        local pace, now = Pace.new(interval, 0), 0
        while now < 60000 do
            now = pace:next_look(now, 0) + pause
            pace:add_pause(pause)
        end
        assert(math.abs(pace.count / stops - 1) < 0.03, pace.count)
    end
end

tests['looks less often once its pauses pass 2% of the time'] = function()
    expect_stops_in_a_minute(10, { [1] = 1200 })
    expect_stops_in_a_minute(1, { [0.1] = 12000 })
end

tests['looks up to half as often where a stop is slow for its interval'] = function()
    expect_stops_in_a_minute(10, { [0.08] = 6000, [0.12] = 4000, [0.3] = 3000 })
    expect_stops_in_a_minute(5, { [0.08] = 12000 })
    expect_stops_in_a_minute(40, { [0.3] = 1500 })
end

local function expect_looks_in_a_minute(looks_by_work, cores)
    for work, looks in pairs(looks_by_work) do
        local pace, now, count = Pace.new(10, 0), 0, 0
        while now < 60000 do
            now, count = pace:next_look(now, work, cores), count + 1
        end
        assert(math.abs(count / looks - 1) < 0.03, count)
    end
end

tests['looks less often where all of its work holds up the server'] = function()
    expect_looks_in_a_minute({ [0.1] = 6000, [0.3] = 4000, [50] = 3000 })
end

tests['takes 1.5% of one core or of a quota, with steps of up to 16 intervals for each core'] = function()
    expect_looks_in_a_minute({ [0.6] = 1500, [50] = 375 }, 1)
    expect_looks_in_a_minute({ [0.6] = 750 }, 0.5)
    expect_looks_in_a_minute({ [0.6] = 6000, [0.9] = 4000 }, 4)
end

return tests
