-- Reads the stacks of the fibers that are not running, as a source for the census. The thread need not be stopped:
-- such a fiber has saved its registers on its own stack, which stays as it is until the fiber runs again.

local decode = require('ljprof.sampler.stack')
local frames_of = require('ljprof.sampler.frames')
local new_fiber_list = require('ljprof.sampler.fiber_list')
local snapshot = require('ljprof.sampler.snapshot')
local wait_marker = require('ljprof.wait_marker')

-- What a switch of fibers pushes: r15, r14, r13, r12, rbx, rbp, and the address to return to.
local SAVED_RBX, SAVED_RBP, SAVED_IP, SAVED_BYTES = 32, 40, 48, 56
local TRIES, POOL_FRAMES = 3, 4

-- The server's functions that wait for the disk or for replicas, and those that only switch fibers.
local MARKERS = {
    txn_commit = '[wal]',
    txn_commit_impl = '[wal]',
    box_txn_commit = '[wal]',
    journal_write_row = '[wal]',
    journal_queue_wait = '[wal]',
    txn_limbo_wait_complete = '[quorum]',
}
local SWITCHES = { coro_transfer = true, fiber_yield = true, fiber_yield_impl = true, fiber_yield_timeout = true }

-- Leaves the native frames that say what the fiber waits in, and returns the marker to end its stack in, if any.
local function trim(target, taken, stack)
    local kept, marker, top = {}, nil, stack.lua[1]
    for _, frame in ipairs(stack.native) do
        local name = target.symbols.function_at(frame.module, frame.address, frame.start).name:match('^[^.]*')
        marker = marker or MARKERS[name]
        kept = SWITCHES[name] and {} or kept
        kept[#kept + 1] = not SWITCHES[name] and frame or nil
    end
    if top then
        local builtin = not top.chunk and target.names.builtin(taken.global, top.identity)
        kept = { (not builtin or builtin:find('^ffi') or builtin:find(':__call$')) and kept[#kept] or nil }
    end
    stack.native, stack.has_gap, stack.state = kept, stack.has_gap and not top, 'C'
    for _, frame in ipairs(stack.lua) do
        marker = marker or frame.chunk and wait_marker(frame.chunk)
    end
    return marker
end

-- A fiber of iproto's pool that has no request. A stripped server has no name for its function.
local function is_idle_worker(target, name, stack)
    local frame = not stack.lua[1] and not stack.request and stack.native[1]
    return frame
        and (
            target.symbols.function_at(frame.module, frame.address, frame.start).name == 'fiber_pool_f'
            or name == 'main' and #stack.native <= POOL_FRAMES
        )
end

local function is_ours(stack)
    for _, frame in ipairs(stack.lua) do
        if frame.chunk and frame.chunk:find('^=ljprof/') then
            return true
        end
    end
end

-- Nil if the list of fibers cannot be found. `own_fiber` is the id of the one that serves ljprof's client.
return function(target, own_fiber, at_one_moment)
    local memory, fibers = target.memory, target.fibers
    local list = new_fiber_list(memory, fibers)
    if not list then
        return nil
    end
    local source = { list = list.fibers, refresh = memory.forget, at_one_moment = at_one_moment }

    -- Fibers that wait in one C function, called in the same way, have C stacks of the same depth.
    function source.mark(fiber)
        local sp = memory.u64(fiber)
        local top = fibers.stack_top(fiber, sp)
        if top and memory.u8(memory.u64(fiber + fibers.name_at)) ~= 0 and list.id_of(fiber) ~= own_fiber then
            return list.mark(fiber), fibers.running() ~= fiber and top - sp
        end
    end

    local function define(self, samples)
        if self.stretch ~= samples.stretch then
            local frames = frames_of(samples, target, self.taken, self.stack, self.marker)
            self.number, self.stretch = samples:stack(samples:fiber(self.name), frames), samples.stretch
        end
        return self.number
    end

    -- Decoding takes longer than many a wait, so only the copy must be made within it.
    function source.copy(fiber)
        local mark, depth = source.mark(fiber)
        local name = depth and fibers.name_of(fiber)
        if not depth or name == 'ljprof' then
            return { mark = depth and mark or nil }
        end
        local sp, u64 = memory.u64(fiber), memory.u64
        local registers =
            { sp = sp + SAVED_BYTES, ip = u64(sp + SAVED_IP) - 1, rbp = u64(sp + SAVED_RBP), rbx = u64(sp + SAVED_RBX) }
        local taken = snapshot.of_stack(target, registers, sp + depth, fiber)
        return { mark = mark, depth = depth, name = name, taken = taken, is_torn = not list.is_unchanged(fiber) }
    end

    function source.decode(copied)
        local taken, is_read, stack = copied.taken, false, nil
        if taken and not copied.is_torn then
            is_read, stack = pcall(decode, target, taken)
        end
        stack = is_read and stack or nil
        if not taken or stack and is_ours(stack) then
            return nil, copied.mark
        end
        local marker = stack and trim(target, taken, stack)
        local is_idle = stack and is_idle_worker(target, copied.name, stack)
        local wait = {
            define = define,
            name = copied.name,
            taken = { global = taken.global },
            stack = stack,
            marker = is_idle and '[no request]' or marker,
            is_idle = is_idle,
            is_request = stack and stack.request ~= nil,
        }
        return wait, copied.mark, stack and copied.depth
    end

    function source.read(fiber)
        for try = 1, TRIES do
            memory.forget()
            local copied = source.copy(fiber)
            if not copied.is_torn or try == TRIES then
                return source.decode(copied)
            end
        end
    end

    return source
end
