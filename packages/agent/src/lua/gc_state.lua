-- The collector's state in the VM's own memory: its debt, and the threshold at which it takes its next step.
--
-- One step marks a whole table, however large, so what a snapshot allocates must not drive the collector. A threshold
-- that is near is moved on by that many bytes, so the program's allocations drive it as before. That is a loan, or
-- snapshots of an idle server would never be collected. Past an allowance for each cycle, all of it is taken back.
--
-- A client runs this file by itself before it sends the agent, so it requires no other.

local ffi = require('ffi')

local gc_state = {}

-- The debt comes after two sizes, 8 bytes and six references. The sampler asks this for another process's `size`.
function gc_state.debt_at(size)
    return 8 * size + 8
end

local words = ffi.cast('volatile uint32_t *', 0)
-- The words in a size or a pointer, and where the collector's state has its fields.
local WIDTH = ffi.abi('gc64') and 2 or 1
local TOTAL, THRESHOLD, PHASE, DEBT = 0, WIDTH, 2 * WIDTH, gc_state.debt_at(4 * WIDTH) / 4
local PAUSE = DEBT + 2 * WIDTH + 1
-- Nothing reads the estimate of the live size until the end of the marking has set it anew. Till then its top word has
-- the KiB of the loan, counted from a number that is no estimate's.
local LOAN, NO_LOAN, TAKEN_BACK = DEBT + 2 * WIDTH - 1, 2 ^ 31, 2 ^ 32 - 1
-- The allowance is more than one walk takes.
local ALLOWED_BYTES, ALLOWED_SHARE, NEAR_BYTES = 2 * 2 ^ 20, 1 / 16, 2 ^ 20
-- The phase is the second byte of its word. From this one on, the marking is over.
local SWEEPING = 3
local SEARCHED_WORDS, USUAL_PAUSE, MORE_THAN_ANY_WORK = 64, 200, 2 ^ 28
-- In a smaller heap no step is long, and it is better that the walk's garbage be collected.
local LEAST_HEAP_BYTES = 8 * 2 ^ 20

local function size_at(at)
    return words[at] + (WIDTH - 1) * words[at + 1] * 2 ^ 32
end

local function find_state(thread)
    local global = size_at(tonumber(('%p'):format(thread)) / 4 + 2 * WIDTH) / 4
    local pause = collectgarbage('setpause', USUAL_PAUSE)
    collectgarbage('setpause', pause)
    for at = global, global + SEARCHED_WORDS do
        if words[at + PAUSE] == pause and size_at(at + TOTAL) == 1024 * collectgarbage('count') then
            return at
        end
    end
end

-- Any `thread` leads to the collector's state.
function gc_state.of(thread)
    local state = ffi.abi('le') and find_state(thread)
    local collector = { is_known = state and true }

    local function set_threshold(bytes)
        words[state + THRESHOLD + WIDTH - 1] = math.floor(bytes / 2 ^ 32)
        words[state + THRESHOLD] = bytes % 2 ^ 32
    end

    -- The debt, or the bytes that no step has yet accounted for if they are more. It makes no garbage.
    collector.debt = state
        and function()
            return math.max(size_at(state + DEBT), size_at(state + TOTAL) - size_at(state + THRESHOLD))
        end

    local function is_sweeping()
        return words[state + PHASE] % 2 ^ 16 >= SWEEPING * 2 ^ 8
    end

    -- The steps of a sweep are short. Only what is allocated `at_once` would bring too many, and that needs no loan.
    local function may_lend(at_once)
        return state
            and collectgarbage('isrunning')
            and (at_once or not is_sweeping())
            and words[state + LOAN] ~= TAKEN_BACK
            and size_at(state + TOTAL) > LEAST_HEAP_BYTES
    end

    local function lend(threshold, bytes)
        if is_sweeping() then
            return set_threshold(threshold + bytes)
        end
        local loan = 1024 * math.max(words[state + LOAN] - NO_LOAN, 0)
        local is_allowed = loan + bytes < ALLOWED_BYTES + ALLOWED_SHARE * size_at(state + TOTAL)
        set_threshold(is_allowed and threshold + bytes or math.max(threshold - loan, 0))
        words[state + LOAN] = is_allowed and NO_LOAN + math.floor((loan + bytes) / 1024 + 0.5) or TAKEN_BACK
    end

    -- Makes room for this many bytes before the next step.
    function collector.postpone(bytes, at_once)
        if may_lend(at_once) then
            local total = size_at(state + TOTAL)
            local threshold = math.max(size_at(state + THRESHOLD), total)
            lend(threshold, math.max(total + bytes - threshold, 0))
        end
    end

    -- Calls `work` with the threshold out of reach, and then `restore` with the threshold and the total from before.
    local function without_steps(work, restore)
        local total, threshold = size_at(state + TOTAL), size_at(state + THRESHOLD)
        set_threshold(total + MORE_THAN_ANY_WORK)
        local ok, result = pcall(work)
        -- Leaving a trace may still take a step that runs finalizers, and that sets a threshold of its own.
        if size_at(state + THRESHOLD) == total + MORE_THAN_ANY_WORK then
            restore(threshold, total)
        end
        if not ok then
            error(result, 0)
        end
        return result
    end

    local function lend_what_was_made(threshold, total)
        local now = size_at(state + TOTAL)
        lend(threshold, threshold < now + NEAR_BYTES and math.max(now - total, 0) or 0)
    end

    -- Calls `work`, which must not yield. What it allocates brings the next step no nearer.
    function collector.exempt(work, at_once)
        if may_lend(at_once) then
            return without_steps(work, lend_what_was_made)
        end
        return work()
    end

    -- Calls `work`, which must not yield, and takes no step meanwhile.
    function collector.stand_still(work)
        if state then
            return without_steps(work, set_threshold)
        end
        return work()
    end

    -- Takes the steps that are due, or as many as come before it `stops`.
    function collector.catch_up(stops)
        while state and size_at(state + TOTAL) >= size_at(state + THRESHOLD) and not stops() do
            local _ = {}
        end
    end

    return collector
end

return gc_state
