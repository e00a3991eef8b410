-- A sleep of random length, after which the sampler looks at a moment that owes nothing to what the thread does. It
-- also lets the programs that the sampler has displaced catch up.

local linux = require('ljprof.sampler.linux')
local new_threads = require('ljprof.sampler.threads')
local system = require('ljprof.system')

local SHORTEST_MILLISECONDS, RANGE_MILLISECONDS = 0.2, 0.6
-- Fibers that the sampler has held up begin their next waits late, and the shortest sleep lasts over a millisecond.
local LONG_MILLISECONDS = 2
-- A sampler that has waited for its core for longer than this did not take it, but was given it.
local PROMPT_MILLISECONDS = 0.01

return function(threads)
    local nap, own = {}, new_threads(system.process_id())
    own.main()

    function nap.take()
        system.sleep(SHORTEST_MILLISECONDS + RANGE_MILLISECONDS * math.random())
    end

    function nap.take_long()
        system.sleep(LONG_MILLISECONDS * (1 + math.random()))
    end

    -- Gives when the sampler `woke_at`, whether it `has_displaced` the thread, and whether it `is_prompt`. Where the
    -- kernel does not tell, it may have displaced the thread, and is not prompt.
    function nap.take_on_its_core()
        local _, waited_before = own.main_times()
        nap.take()
        local woke_at, switched_at = linux.now(), own.main_switched_at()
        local _, waited = own.main_times()
        return {
            woke_at = woke_at,
            has_displaced = switched_at == threads.main_switched_at(),
            is_prompt = switched_at and waited - waited_before < PROMPT_MILLISECONDS,
        }
    end

    return nap
end
