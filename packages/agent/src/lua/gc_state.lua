-- The collector's state in the VM's own memory: its debt, and the threshold at which it takes its next step.
--
-- One step marks a whole table, however large, so what a snapshot allocates must not drive the collector. The threshold
-- is moved on by that many bytes. The program's allocations drive it as before, and there is no setting to put back.
--
-- A client runs this file by itself before it sends the agent, so it requires no other.

local ffi = require('ffi')

-- The debt comes after two sizes, 8 bytes and six references. The sampler asks this for another process's `size`.
local function debt_at(size)
    return 8 * size + 8
end

local words = ffi.cast('volatile uint32_t *', 0)
-- The words in a size or a pointer, and where the collector's state has its fields.
local WIDTH = ffi.abi('gc64') and 2 or 1
local TOTAL, THRESHOLD, PHASE = 0, WIDTH, 2 * WIDTH
local DEBT = debt_at(4 * WIDTH) / 4
local ESTIMATE, PAUSE = DEBT + WIDTH, DEBT + 2 * WIDTH + 1
-- The phase is the second byte of its word. From this one on, the marking is over and the steps are short.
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
local function collector_of(_, thread)
    local collector, state = {}, ffi.abi('le') and find_state(thread)

    local function set_threshold(bytes)
        words[state + THRESHOLD + WIDTH - 1] = math.floor(bytes / 2 ^ 32)
        words[state + THRESHOLD] = bytes % 2 ^ 32
    end

    -- The debt, or the bytes that no step has yet accounted for if they are more. It makes no garbage.
    collector.debt = state
        and function()
            return math.max(size_at(state + DEBT), size_at(state + TOTAL) - size_at(state + THRESHOLD))
        end

    -- Makes room for this many bytes before the next step, and gives the threshold that there was. It does not once a
    -- third of the heap is overdue, or snapshots of an idle server would never be collected.
    function collector.postpone(bytes)
        if state and collectgarbage('isrunning') and words[state + PHASE] % 2 ^ 16 < SWEEPING * 2 ^ 8 then
            local total, threshold = size_at(state + TOTAL), size_at(state + THRESHOLD)
            local due = size_at(state + ESTIMATE) * words[state + PAUSE] / 100 + size_at(state + DEBT)
            if total > LEAST_HEAP_BYTES and threshold < total + bytes and threshold - due < total / 3 then
                set_threshold(total + bytes)
                return threshold
            end
        end
    end

    -- Calls `work`, which must not yield. What it allocates brings the next step no nearer.
    function collector.exempt(work)
        local threshold = collector.postpone(MORE_THAN_ANY_WORK)
        if not threshold then
            return work()
        end
        local total = size_at(state + TOTAL)
        local ok, result = pcall(work)
        -- Leaving a trace may still take a step that runs finalizers, and that sets a threshold of its own.
        if size_at(state + THRESHOLD) == total + MORE_THAN_ANY_WORK then
            set_threshold(threshold + math.max(size_at(state + TOTAL) - total, 0))
        end
        if not ok then
            error(result, 0)
        end
        return result
    end

    return collector
end

return setmetatable({ debt_at = debt_at }, { __call = collector_of })
