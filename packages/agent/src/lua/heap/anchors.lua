-- Tables that keep objects alive while the walk knows them only by address. The walk reads an object only while an
-- anchor holds it, so the program may drop anything at any time.
--
-- They hold only during a slice. In between they are weak, since one node that has left a queue may lead to all that
-- has passed through it since. So the slot of an object that the program has dropped may be nil in the next slice.
--
-- Their slots are written directly, which the collector does not notice. But it looks at a weak table again at the end
-- of its marking, so an anchor is weak even while it holds: in its keys, of which it has none.

local new_table = require('table.new')
local layout = require('ljprof.heap.layout')

local SLOT = layout.SLOT
-- A stack keeps its top in a window, and moves the rest out in segments. One batch adds at most half a window.
local SEGMENT, WINDOW = 512, 2048

local function copy(to, from, slots)
    layout.copy(to, from, SLOT * slots)
end

-- The address of the slot before the first.
local function slots_of(anchor)
    return layout.pointer(layout.address_of(anchor) + layout.table.array)
end

return function()
    -- `freed` counts the objects that were gone when their turn came.
    local anchors, all, spares, metatable = { freed = 0 }, {}, {}, { __mode = 'k' }

    function anchors.hold(is_holding)
        metatable.__mode = is_holding and 'k' or 'v'
    end

    function anchors.new(count)
        return setmetatable(new_table(count, 0), metatable)
    end

    -- One that lasts as long as the walk. Also gives the table itself.
    function anchors.slots(count)
        table.insert(all, anchors.new(count))
        return slots_of(all[#all]), all[#all]
    end

    -- The objects of a stack are in the slots `slots + SLOT * 1` to `slots + SLOT * top`.
    function anchors.stack()
        local stack = { slots = anchors.slots(WINDOW), top = 0, segments = {} }

        -- Makes room for a batch, and tells whether the stack has any object.
        function stack.balance()
            local first, segments = stack.slots + SLOT, stack.segments
            while stack.top > WINDOW / 2 do
                local segment = table.remove(spares) or anchors.new(SEGMENT)
                copy(slots_of(segment) + SLOT, first, SEGMENT)
                table.insert(segments, segment)
                stack.top = stack.top - SEGMENT
                copy(first, first + SLOT * SEGMENT, stack.top)
            end
            if stack.top == 0 and #segments > 0 then
                table.insert(spares, table.remove(segments))
                copy(first, slots_of(spares[#spares]) + SLOT, SEGMENT)
                stack.top = SEGMENT
            end
            return stack.top > 0
        end

        function stack.push(kind, object)
            stack.balance()
            stack.top = stack.top + 1
            layout.store(stack.slots + SLOT * stack.top, kind, object)
        end

        function stack.swap(other)
            stack.slots, other.slots = other.slots, stack.slots
            stack.top, other.top = other.top, stack.top
            stack.segments, other.segments = other.segments, stack.segments
        end

        -- Gives the top object as a value, which holds it for as long as the caller needs; or nil if it has been freed.
        function stack.pop()
            local kind, object = layout.load(stack.slots + SLOT * stack.top)
            stack.top = stack.top - 1
            if kind ~= layout.types.NIL then
                return layout.value_at(object)
            end
            anchors.freed = anchors.freed + 1
        end

        return stack
    end

    return anchors
end
