-- Learns whether the scheduler lets the freezer take the thread's core, which only trying can tell. Before Linux 6.12
-- it depends on the kernel, and on how little CPU the thread uses. A try that fails delays the stop, which then misses
-- the start of short work.

-- If more than this share of about the last REMEMBERED tries have failed, only a few of the looks try again.
local MOST_FAILURES, REMEMBERED, SHARE_OF_RETRIES = 1 / 3, 16, 0.1

return function()
    local chances, failures = {}, 0

    -- Called for each try at which the thread was running.
    function chances.note(was_granted)
        failures = failures + ((was_granted and 0 or 1) - failures) / REMEMBERED
    end

    function chances.is_worth_a_try()
        return failures < MOST_FAILURES or math.random() < SHARE_OF_RETRIES
    end

    return chances
end
