-- Runs ahead along linked lists. The program may unlink nodes faster than the walk reads them, but not faster than a
-- bare loop follows one field. That loop notes some of the nodes, called posts, between which the rest can be found.
-- It keeps none of them alive.

local new_table = require('table.new')
local weak = require('ljprof.heap.weak')

-- Each list in turn is followed for a segment.
local SEGMENT_NODES = 1024
-- One node in this many shows that a list has been there.
local MARK_GAP = 64
local MARKED, LAST = 1, 2

local function is_linked(node, key)
    return type(node) == 'table' and type(rawget(node, key)) == 'table'
end

-- The first `dense` nodes of a list are posts, and then one in `gap`.
return function(gap, dense)
    local posts, roles = { trails = {}, is_following = false }, setmetatable({}, weak.KEYS)

    -- The trail along the field `key`, unless another starts at this node.
    function posts.start_at(node, key)
        if roles[node] ~= MARKED then
            local nodes = setmetatable({ beyond = node }, weak.VALUES)
            local trail = { nodes = nodes, key = key, count = 0, goes_on = true, was_linked = is_linked(node, key) }
            roles[node], posts.is_following = MARKED, true
            table.insert(posts.trails, trail)
            return trail
        end
    end

    -- What the program appends to this node from now on is left out.
    function posts.end_at(node)
        roles[node] = roles[node] or LAST
    end

    -- A trail gets a list of posts for each segment. Its `nodes` are the `last` one, and the one `beyond` that if it
    -- `goes_on` or meets another trail. It `is_cut` if the program has caught up with it.
    local function advance(trail)
        local step, nodes, key, rawget, type = trail.count < dense and 1 or gap, trail.nodes, trail.key, rawget, type
        local node, last, count, role = nodes.beyond, nodes.last, 0, nil
        local is_unlinked = trail.was_linked and not is_linked(node, key)
        trail.is_cut = trail.is_cut or not node or is_unlinked or last and not rawequal(rawget(last, key), node)
        if not node then
            trail.goes_on = false
            return
        end
        -- Most lists are short.
        local segment = setmetatable(new_table(math.min(trail.count, SEGMENT_NODES) / step, 2), weak.VALUES)
        repeat
            if count % step == 0 then
                segment[count / step + 1] = node
            end
            if count % MARK_GAP == 0 then
                roles[node] = MARKED
            end
            last, count, node = node, count + 1, role ~= LAST and rawget(node, key)
            role = type(node) ~= 'table' and MARKED or roles[node]
        until role == MARKED or count >= SEGMENT_NODES and role ~= LAST
        segment.step, segment.count, trail.count = step, math.ceil(count / step), trail.count + count
        trail.goes_on, nodes.last, nodes.beyond = role ~= MARKED, last, type(node) == 'table' and node or nil
        trail.was_linked = is_linked(node, key)
        table.insert(trail, segment)
    end

    -- Goes on to the ends of all the lists, or until `stops`.
    function posts.follow(stops)
        while posts.is_following and not stops() do
            posts.is_following = false
            for _, trail in ipairs(posts.trails) do
                if trail.goes_on and not stops() then
                    advance(trail)
                end
                posts.is_following = posts.is_following or trail.goes_on
            end
        end
    end

    return posts
end
