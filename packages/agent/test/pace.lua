local Pace = require('ljprof.sampler.pace')

local tests = {}

tests['looks less often once its pauses pass 2% of the time'] = function()
    for pause, looks in pairs({ [0.1] = 6000, [1] = 1200 }) do
        local pace, now = Pace.new(10, 0), 0
        while now < 60000 do
            now = pace:next_look(now, 0) + pause
            pace:add_pause(pause)
        end
        assert(math.abs(pace.count / looks - 1) < 0.03, pace.count)
    end
end

local function expect_looks_in_a_minute(looks_by_work, is_scarce)
    for work, looks in pairs(looks_by_work) do
        local pace, now, count = Pace.new(10, 0), 0, 0
        while now < 60000 do
            now, count = pace:next_look(now, work, is_scarce), count + 1
        end
        assert(math.abs(count / looks - 1) < 0.03, count)
    end
end

tests['looks less often where all of its work holds up the server'] = function()
    expect_looks_in_a_minute({ [0.1] = 6000, [0.3] = 4000, [50] = 3000 })
end

tests['on one core, takes 2% of it for up to six times the interval'] = function()
    expect_looks_in_a_minute({ [0.8] = 1500, [50] = 1000 }, true)
end

return tests
