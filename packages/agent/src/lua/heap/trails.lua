-- Writes the nodes along a trail of posts.lua, each with the links that it had when the trail was made.

local layout = require('ljprof.heap.layout')
local table_in = require('ljprof.heap.links').table_in
local O = require('ljprof.heap.stream').operations

local K, address_of = layout.types, layout.address_of

local NODES_AT_ONCE = 64
-- If more of the nodes are unlinked before they are read, every node must be a post.
local MOST_SHARE_LOST = 0.02

return function(anchors, batch, scan)
    local trails, nodes = {}, anchors.stack()

    local function read_nodes()
        while nodes.balance() do
            scan.pending(nodes)
            batch.flush()
        end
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
    function trails.read(trail, settle)
        local count, freed = 0, anchors.freed
        for number, segment in ipairs(trail) do
            for index = 1, segment.count do
                local length = read_post(trail, number, index)
                if not length then
                    batch.report_cut(trail.head.place)
                    return false
                end
                count = count + length
                if index * segment.step % NODES_AT_ONCE == 0 or index == segment.count then
                    read_nodes()
                    settle()
                end
            end
        end
        if trail.is_cut then
            batch.report_cut(trail.head.place)
        end
        return not trail.is_cut and anchors.freed == freed and count >= (1 - MOST_SHARE_LOST) * trail.count
    end

    -- Writes only the last node, as if nothing followed it.
    function trails.read_end(trail)
        batch.exclude((address_of(trail.nodes.last)))
        read_node(trail, trail.nodes.last, nil)
        read_nodes()
    end

    function trails.read_holder(place)
        local object, kind = address_of(place)
        nodes.push(kind, object)
        read_nodes()
    end

    return trails
end
