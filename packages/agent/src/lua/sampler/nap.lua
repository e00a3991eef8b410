-- A sleep of random length, after which the sampler looks at a moment that owes nothing to what the thread does. It
-- also lets the programs that the sampler has displaced catch up.

local linux = require('ljprof.sampler.linux')
local new_threads = require('ljprof.sampler.threads')
local system = require('ljprof.system')

-- The least length and the range, in milliseconds. Fibers that the sampler has held up begin their next waits late, and
-- the shortest sleep lasts over a millisecond, so a look at them takes the long one.
local SHORT, LONG = { 0.2, 0.6 }, { 2, 2 }
-- One that has waited for its core for longer than this did not take it, but was given it.
local PROMPT_MILLISECONDS = 0.01

return function(threads, freezer)
    local nap, own = {}, new_threads(system.process_id())

    -- Called before one of the sampler's threads sleeps. Gives the function that tells how it woke.
    local function watch(sleeper, core, waited)
        return function(woke_at)
            local switched_at = sleeper.main_switched_at()
            return {
                core = core,
                woke_at = woke_at,
                has_displaced = switched_at == threads.main_switched_at(),
                is_prompt = switched_at and waited() < PROMPT_MILLISECONDS,
            }
        end
    end

    -- Also gives the least that it could be.
    function nap.length(is_long)
        local least, range = unpack(is_long and LONG or SHORT)
        return least + range * math.random(), least
    end

    function nap.take()
        system.sleep((nap.length()))
    end

    -- The freezer wakes on `core` when the sampler wakes on its own, and is to be thawed. Gives the waking of the one
    -- that took the thread's place, or else the sampler's: its `core`, when it `woke_at`, whether it `has_displaced`
    -- the thread, and whether it `is_prompt`. Where the kernel does not tell, it may have displaced the thread, and is
    -- not prompt. The second result is `core` if the thread was not running there.
    function nap.take_with_freezer(core, is_long)
        local length, least = nap.length(is_long)
        local due, own_core, second = linux.now() + length, linux.C.sampler_getcpu(), nil
        if core ~= own_core then
            due, second = freezer.ask(core, least, length)
        end
        local own_waking = watch(own, own_core, own.watch_waits())
        local second_waking = second and watch(second, core, freezer.watch_waits())
        linux.sleep_until(due)
        local woke_at = linux.now()
        local waking = second and freezer.await() and second_waking(due)
        if waking and waking.has_displaced then
            return waking
        end
        freezer.thaw()
        return own_waking(woke_at), waking and waking.is_prompt and core
    end

    return nap
end
