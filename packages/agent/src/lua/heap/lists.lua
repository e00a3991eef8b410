-- Reads the linked lists whose holders have changed, each with the links that it had at one moment. posts.lua runs
-- ahead from that moment, and the stretches between its posts are read afterwards.

local layout = require('ljprof.heap.layout')
local links = require('ljprof.heap.links')
local new_posts = require('ljprof.heap.posts')
local new_trails = require('ljprof.heap.trails')
local weak = require('ljprof.heap.weak')

local K, address_of, table_in = layout.types, layout.address_of, links.table_in

-- At first, a list has one post for a stretch of this many nodes.
local STRETCH, MOST_LISTS = 64, 256
-- Near the head, where a queue loses its nodes, all of them are posts.
local DENSE_NODES = 16 * 1024
-- The collector may free nodes before they are read. The next try then has a whole cycle.
local MOST_TRIES = 6

-- A table that has what a table or an upvalue holds.
local function contents_of(place)
    local object, kind = address_of(place)
    if kind ~= K.UPVALUE then
        return kind == K.TABLE and place or {}
    end
    local held_kind, held = layout.load(layout.pointer(object + layout.upvalue.value))
    return { held_kind == K.TABLE and layout.value_at(held) }
end

return function(anchors, batch, scan, tables)
    local lists, heads, tries, posts, begun = {}, {}, 0, nil, 0
    local is_known, trails = setmetatable({}, weak.KEYS), new_trails(anchors, batch, scan)

    local function is_small(value)
        return type(value) == 'table' and tables.is_small((address_of(value)))
    end

    -- Notes the lists that start in this place. True if it has had any.
    function lists.look_in(object)
        local place = layout.value_at(object)
        local contents = contents_of(place)
        for field, node in next, not is_known[place] and is_small(contents) and contents or {} do
            local key = #heads < MOST_LISTS and is_small(node) and links.of(node)
            local back = key and is_small(rawget(node, key)) and links.back_of(node, key) or nil
            local is_linked = rawequal(field, key) or rawequal(field, back)
            -- A place may be a mere node. A sentinel has links too, but holds nothing.
            if key and not (is_linked and links.is_like(contents, node, key, back)) then
                table.insert(heads, setmetatable({ place = place, field = field, key = key, back = back }, weak.VALUES))
                is_known[place] = true
            end
        end
        return is_known[place]
    end

    function lists.is_node(object)
        local node = layout.value_at(object)
        local key = is_small(node) and links.of(node)
        local following = key and rawget(node, key)
        return is_small(following) and links.is_like(node, following, key, links.back_of(node, key))
    end

    -- Whether the lists must be read in another moment.
    function lists.are_due()
        return #heads > 0
    end

    -- Takes each list from where it starts and ends now, and reads its holder. The rest of the walk leaves both alone.
    function lists.begin()
        posts, begun, tries = new_posts(tries == 0 and STRETCH or 1, DENSE_NODES), #heads, tries + 1
        for _, head in ipairs(heads) do
            local contents = contents_of(head.place)
            local node = table_in(contents, head.field)
            local trail = node and posts.start_at(node, head.key)
            if trail then
                trail.head, trail.back, trail.nodes.previous = head, head.back, table_in(node, head.back)
                batch.exclude((address_of(node)))
                for _, other in next, is_small(contents) and contents or {} do
                    if type(other) == 'table' and not table_in(other, head.key) then
                        posts.end_at(other)
                    end
                end
            end
        end
        for _, head in ipairs(heads) do
            if head.place then
                trails.read_holder(head.place)
            end
        end
    end

    function lists.follow(stops)
        return posts and posts.follow(stops)
    end

    -- A list may grow faster than it is read, and the walk would never end. So this reads the last node of each list
    -- that waits at the top of the `stack` as if nothing followed, and the walk stops there.
    function lists.read_ends(stack, pause)
        local ahead = new_posts(STRETCH, 0)
        for index = math.max(stack.top - MOST_LISTS, 0) + 1, stack.top do
            local kind, object = layout.load(stack.slots + layout.SLOT * index)
            local key = kind == K.TABLE and tables.is_small(object) and links.of(layout.value_at(object))
            if key then
                ahead.start_at(layout.value_at(object), key)
            end
        end
        ahead.follow(pause)
        for _, trail in ipairs(ahead.trails) do
            if trail.nodes.last and not trail.nodes.beyond and not trail.is_cut then
                trails.read_end(trail)
            end
        end
    end

    -- Reads the lists that were begun, and with `settle` what their nodes hold. If one has lost too much at the first
    -- try, all stay due, since lists may trade nodes; and every node is then a post. Later only that one stays due.
    function lists.read(settle)
        if not posts then
            return
        end
        local are_all_due, is_due, due = tries == 1 and #heads > begun, setmetatable({}, weak.KEYS), {}
        lists.is_reading = true
        for _, trail in ipairs(posts.trails) do
            if not are_all_due and not trails.read(trail, settle) then
                is_due[trail.head.place or trail], are_all_due = true, tries == 1
            end
        end
        for index, head in ipairs(tries < MOST_TRIES and heads or {}) do
            if are_all_due or index > begun or is_due[head.place] then
                table.insert(due, head)
            end
        end
        lists.are_some_read = lists.are_some_read or #due < #heads
        heads, posts, lists.is_reading = due, nil, false
    end

    return lists
end
