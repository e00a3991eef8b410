-- Reads the linked lists whose holders have changed, each with the links that it had at one moment. posts.lua runs
-- ahead from that moment, and the stretches between its posts are read afterwards.

local layout = require('ljprof.heap.layout')
local new_posts = require('ljprof.heap.posts')
local O = require('ljprof.heap.stream').operations

local K, address_of = layout.types, layout.address_of

-- A list has at least this many nodes, and at first one post for as many.
local STRETCH, MOST_LISTS = 64, 256
-- Near the head, where a queue loses its nodes, all of them are posts.
local DENSE_NODES = 16 * 1024
-- If more of the nodes are unlinked before they are read, every node must be a post.
local MOST_SHARE_LOST = 0.02
-- The collector may free nodes before they are read. The next try then has a whole cycle.
local MOST_TRIES = 6
local WEAK_VALUES = { __mode = 'v' }
local IS_FIELD = { string = true, number = true }

local function table_in(holder, key)
    local value = rawget(holder, key)
    return type(value) == 'table' and value or nil
end

local function is_link(node, key)
    local first = node
    for _ = 1, STRETCH do
        local following = table_in(node, key)
        if not following or rawequal(following, node) or rawequal(following, first) then
            return false
        end
        node = following
    end
    return true
end

-- The field by which a small table leads to a stretch of nodes.
local function link_of(node)
    for key, following in next, node do
        if type(following) == 'table' and IS_FIELD[type(key)] and is_link(node, key) then
            return key
        end
    end
end

-- The field by which the next node leads back.
local function back_link_of(node, key)
    for back, value in next, rawget(node, key) do
        if IS_FIELD[type(back)] and rawequal(value, node) then
            return back
        end
    end
end

-- Whether a table has all the fields of a node, apart from its links.
local function is_like(other, node, key, back)
    for field in next, node do
        if type(rawget(other, field)) == 'nil' and not rawequal(field, key) and not rawequal(field, back) then
            return false
        end
    end
    return true
end

-- A table that has what a table or an upvalue holds.
local function contents_of(place)
    local object, kind = address_of(place)
    if kind ~= K.UPVALUE then
        return kind == K.TABLE and place or {}
    end
    local held_kind, held = layout.load(layout.pointer(object + layout.upvalue.value))
    return { held_kind == K.TABLE and layout.value_at(held) }
end

return function(anchors, batch, output, scan, tables)
    local lists, heads, tries, posts, begun = { link_of = link_of, is_like = is_like }, {}, 0, nil, 0
    local is_known, nodes = setmetatable({}, { __mode = 'k' }), anchors.stack()

    local function is_small(value)
        return type(value) == 'table' and tables.is_small((address_of(value)))
    end

    -- Tells the reader that the rest is missing after this node, unless it is read again.
    function lists.report_cut(node)
        output.fact('cutList', node and batch.id_of((address_of(node))))
    end

    -- Notes the lists that start in this place. True if it has had any.
    function lists.look_in(object)
        local place = layout.value_at(object)
        local contents = contents_of(place)
        for field, node in next, not is_known[place] and is_small(contents) and contents or {} do
            local key = #heads < MOST_LISTS and is_small(node) and link_of(node)
            local back = key and is_small(rawget(node, key)) and back_link_of(node, key) or nil
            local is_linked = rawequal(field, key) or rawequal(field, back)
            -- A place may be a mere node. A sentinel has links too, but holds nothing.
            if key and not (is_linked and is_like(contents, node, key, back)) then
                table.insert(heads, setmetatable({ place = place, field = field, key = key, back = back }, WEAK_VALUES))
                is_known[place] = true
            end
        end
        return is_known[place]
    end

    function lists.is_node(object)
        local node = layout.value_at(object)
        local key = is_small(node) and link_of(node)
        local following = key and rawget(node, key)
        return is_small(following) and is_like(node, following, key, back_link_of(node, key))
    end

    -- Whether the lists must be read in another moment.
    function lists.are_due()
        return #heads > 0
    end

    local function read_nodes()
        while nodes.balance() do
            scan.pending(nodes)
            batch.flush()
        end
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
            local object, kind = address_of(head.place)
            if head.place then
                nodes.push(kind, object)
            end
        end
        read_nodes()
    end

    function lists.follow(stops)
        return posts and posts.follow(stops)
    end

    -- Changes a field of the one node in the batch. What stood there becomes a reference to the node itself.
    local function relink(node, key, target)
        local is_named, linked = type(key) == 'string', table_in(node, key)
        local name, old = is_named and address_of(key), linked and address_of(linked)
        for index = 2, batch.count do
            local operation, address = batch.operations[index], batch.addresses[index]
            if operation == O.KEY and address == name or operation ~= O.KEY and address == old then
                batch.set(index, O.ELEMENT, K.TABLE, batch.addresses[1])
            end
        end
        if target and is_named then
            batch.add(O.KEY, K.STRING, name)
        end
        if target then
            batch.add(is_named and O.VALUE or O.ELEMENT, K.TABLE, (address_of(target)))
        end
    end

    -- The node is written with the links that it had.
    local function read_node(trail, node, following)
        local key, back, previous, object = trail.key, trail.back, trail.nodes.previous, address_of(node)
        trail.nodes.previous = node
        batch.exclude(following and address_of(following) or object)
        if rawequal(table_in(node, key), following) and (not back or rawequal(table_in(node, back), previous)) then
            return nodes.push(K.TABLE, object)
        end
        read_nodes()
        nodes.push(K.TABLE, object)
        scan.pending(nodes)
        if batch.count > 0 then
            relink(node, key, following)
            if back then
                relink(node, back, previous)
            end
            batch.flush()
        end
    end

    -- A list may grow faster than it is read, and the walk would never end. So this reads the last node of each list
    -- that waits at the top of the `stack` as if nothing followed, and the walk stops there.
    function lists.read_ends(stack, pause)
        local ahead = new_posts(STRETCH, 0)
        for index = math.max(stack.top - MOST_LISTS, 0) + 1, stack.top do
            local kind, object = layout.load(stack.slots + layout.SLOT * index)
            local key = kind == K.TABLE and tables.is_small(object) and link_of(layout.value_at(object))
            if key then
                ahead.start_at(layout.value_at(object), key)
            end
        end
        ahead.follow(pause)
        for _, trail in ipairs(ahead.trails) do
            if trail.nodes.last and not trail.nodes.beyond and not trail.is_cut then
                batch.exclude((address_of(trail.nodes.last)))
                read_node(trail, trail.nodes.last, nil)
            end
        end
        read_nodes()
    end

    -- Gives the number of nodes that it has read. That is only the post, if it no longer leads to the next.
    local function read_stretch(trail, post, next_post, most)
        local node, length = post, 1
        while not (rawequal(node, trail.nodes.last) or next_post and rawequal(table_in(node, trail.key), next_post)) do
            node, length = length < most and table_in(node, trail.key), length + 1
            if not node then
                length = 1
                break
            end
        end
        node = post
        for index = 1, length do
            local following = index < length and table_in(node, trail.key) or next_post
            read_node(trail, node, following)
            node = following
        end
        return length
    end

    -- Gives the number of nodes that it has read, or nil if they have been freed.
    local function read_post(trail, number, index)
        local segment, next_post = trail[number], trail.nodes.beyond
        local has_next = index < segment.count or number < #trail
        if has_next then
            next_post = index < segment.count and segment[index + 1] or index == segment.count and trail[number + 1][1]
        end
        return segment[index]
            and (next_post or not has_next)
            and read_stretch(trail, segment[index], next_post, segment.step)
    end

    -- False if too many nodes were lost.
    local function read_trail(trail, settle)
        local count, freed = 0, anchors.freed
        for number, segment in ipairs(trail) do
            for index = 1, segment.count do
                local length = read_post(trail, number, index)
                if not length then
                    lists.report_cut(trail.head.place)
                    return false
                end
                count = count + length
                if index * segment.step % STRETCH == 0 or index == segment.count then
                    read_nodes()
                    settle()
                end
            end
        end
        if trail.is_cut then
            lists.report_cut(trail.head.place)
        end
        return not trail.is_cut and anchors.freed == freed and count >= (1 - MOST_SHARE_LOST) * trail.count
    end

    -- Reads the lists that were begun, and with `settle` what their nodes hold. If one has lost too much at the first
    -- try, all stay due, since lists may trade nodes; and every node is then a post. Later only that one stays due.
    function lists.read(settle)
        if not posts then
            return
        end
        local are_all_due, is_due, due = tries == 1 and #heads > begun, setmetatable({}, { __mode = 'k' }), {}
        lists.is_reading = true
        for _, trail in ipairs(posts.trails) do
            if not are_all_due and not read_trail(trail, settle) then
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
