-- Tables that keep objects alive while the walk knows them only by address. The walk reads an object only while an
-- anchor holds it, so the program may drop anything at any time.
--
-- Their slots are written directly, which the collector does not notice. That is safe while the program stands
-- still, since whatever held the object still does. `publish` must be called before the program runs again.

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

-- Any store makes the collector look at a table again.
local function touch(anchor)
    anchor[0] = anchor
end

return function()
    local anchors, all, spares = {}, {}, {}

    -- Also gives the table itself.
    function anchors.slots(count)
        table.insert(all, new_table(count, 0))
        return slots_of(all[#all]), all[#all]
    end

    function anchors.publish()
        for _, anchor in ipairs(all) do
            touch(anchor)
        end
    end

    -- The objects of a stack are in the slots `slots + SLOT * 1` to `slots + SLOT * top`.
    function anchors.stack()
        local stack = { slots = anchors.slots(WINDOW), top = 0, segments = {} }

        -- Makes room for a batch, and tells whether the stack has any object.
        function stack.balance()
            local first, segments = stack.slots + SLOT, stack.segments
            while stack.top > WINDOW / 2 do
                local segment = table.remove(spares) or new_table(SEGMENT, 0)
                copy(slots_of(segment) + SLOT, first, SEGMENT)
                touch(segment)
                table.insert(segments, segment)
                stack.top = stack.top - SEGMENT
                copy(first, first + SLOT * SEGMENT, stack.top)
            end
            if stack.top == 0 and #segments > 0 then
                table.insert(spares, table.remove(segments))
                copy(first, slots_of(spares[#spares]) + SLOT, SEGMENT)
                layout.clear(slots_of(spares[#spares]) + SLOT, SEGMENT)
                stack.top = SEGMENT
            end
            return stack.top > 0
        end

        -- Lets go of what has been taken off.
        function stack.tidy()
            layout.clear(stack.slots + SLOT * (stack.top + 1), WINDOW - stack.top)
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

        -- Moves the top object to the anchored `slot`, and gives its type and its address.
        function stack.pop_into(slot)
            copy(slot, stack.slots + SLOT * stack.top, 1)
            stack.top = stack.top - 1
            return layout.load(slot)
        end

        return stack
    end

    return anchors
end
