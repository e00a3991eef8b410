-- Tells the nodes of a linked list from other small tables, and finds the fields that link them.

-- A list has at least this many nodes.
local links = { LEAST_NODES = 64 }

-- A node that is an array has no more elements.
local MOST_SLOTS = 4
local IS_FIELD = { string = true, number = true }

function links.table_in(holder, key)
    local value = rawget(holder, key)
    return type(value) == 'table' and value or nil
end

local function is_link(node, key)
    local first = node
    for _ = 1, links.LEAST_NODES do
        local following = links.table_in(node, key)
        if not following or rawequal(following, node) or rawequal(following, first) then
            return false
        end
        node = following
    end
    return true
end

-- The field by which a small table leads on through a list.
function links.of(node)
    for key, following in next, node do
        if type(following) == 'table' and IS_FIELD[type(key)] and is_link(node, key) then
            return key
        end
    end
end

-- The field by which the next node leads back.
function links.back_of(node, key)
    for back, value in next, rawget(node, key) do
        if IS_FIELD[type(back)] and rawequal(value, node) then
            return back
        end
    end
end

-- If an array that may be a node no longer has the node that followed it, the slot in which that may have been.
function links.slot_left(node, following)
    for key, value in next, node do
        if rawequal(value, following) or type(key) ~= 'number' or key < 1 or key > MOST_SLOTS then
            return nil
        end
    end
    local left
    for slot = 1, MOST_SLOTS do
        if not links.table_in(node, slot) and (not left or links.table_in(following, slot)) then
            left = slot
        end
    end
    return left
end

-- Whether a table has all the fields of a node, apart from its links.
function links.is_like(other, node, key, back)
    for field in next, node do
        if type(rawget(other, field)) == 'nil' and not rawequal(field, key) and not rawequal(field, back) then
            return false
        end
    end
    return true
end

return links
