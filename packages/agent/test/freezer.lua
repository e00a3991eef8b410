-- Which failed freezes count against the scheduler. The second thread is real, and what /proc says of it is a fake.

local equal = require('support').equal
local linux = require('ljprof.sampler.linux')
local system = require('ljprof.system')

local queued = 0
package.loaded['ljprof.sampler.threads'] = function()
    return {
        watch_waits = function()
            return function()
                return queued
            end
        end,
    }
end
local new_freezer = require('ljprof.sampler.freezer')

-- The sampler is held up until the second thread has come and gone.
local function freeze_late(freezer)
    local is_tried = false
    for _ = 1, 1000 do
        local frozen = freezer.freeze(linux.C.sampler_getcpu(), function()
            freezer.thaw()
            system.sleep(5)
            is_tried = true
            return 1
        end)
        freezer.thaw()
        if is_tried and not frozen then
            return
        end
        system.sleep(1)
    end
    error('the second thread has not started')
end

local tests = {}

tests['a freeze that fails because the sampler is late is no refusal'] = function()
    local freezer = new_freezer()
    freeze_late(freezer)
    equal(freezer.was_refused(), false)
end

tests['a short wait for the core is no refusal, and a long one is'] = function()
    local freezer = new_freezer()
    freeze_late(freezer)
    queued = 0.03
    equal(freezer.was_refused(), false)
    queued = 0.08
    equal(freezer.was_refused(), true)
end

tests['a core that the second thread may not use is refused'] = function()
    local freezer = new_freezer()
    equal(freezer.freeze(100000, error), nil)
    equal(freezer.was_refused(), true)
end

return tests
