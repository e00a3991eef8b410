-- Finds the bytecode that an allocation of a trace comes from. The snapshot before it may lie some lines and calls
-- earlier, so this follows the bytecode from there, along every path whose constants the trace has.

local Bytecode = require('ljprof.sampler.jit.bytecode')

local OP = Bytecode.OP
local MOST_STEPS = 1000
local MAKES_STRING = {}
for name in ('char format lower rep reverse sub upper'):gmatch('%S+') do
    MAKES_STRING['string.' .. name] = true
end
for name in ('bit.tohex ffi.string table.concat tostring'):gmatch('%S+') do
    MAKES_STRING[name] = true
end

return function(target)
    local memory, layout, objects = target.memory, target.layout, target.objects
    local u8, u16 = memory.u8, memory.u16
    local constant_of, callee_of = target.operands.constant_of, target.operands.callee_of

    -- `builtin` is the name of what the instruction calls, unless that may be Lua. It is empty if there is none.
    local function makes(allocation, frame, at, builtin)
        local kind, op = allocation.kind, u8(at)
        if kind == 'table' then
            return op == OP.TNEW and u16(at + 2) == allocation.operand or builtin == 'table.new'
        elseif kind == 'string' then
            return op == OP.CAT or MAKES_STRING[builtin]
        elseif kind == 'other' then
            return builtin and (builtin == '' or builtin == 'table.new' or builtin:find('^ffi%.'))
        end
        return op == (kind == 'copy' and OP.TDUP or OP.TSETS) and constant_of(frame, at) == allocation.operand
            or kind == 'key' and (op == OP.TSETV or op == OP.TSETB or builtin == 'table.insert')
    end

    -- Breadth first, up to the match that has this `rank`. A place is a `frame` and the instruction that it is `at`.
    local function search(global, places, allocation, rank, constants)
        local found
        local function go(frame, at)
            if at and not frame[at] and #places < MOST_STEPS then
                frame[at], places[#places + 1] = true, { frame = frame, at = at }
            end
        end
        for _, place in ipairs(places) do
            local frame, at = place.frame, place.at
            local op, constant = u8(at), constant_of(frame, at)
            local is_call, is_return = op >= OP.CALLM and op <= OP.CALLT, op >= OP.RETM and op <= OP.RET1
            local back = (is_return or is_call and op >= OP.CALLMT) and (frame.caller or {})
                or { frame = frame, at = at }
            local callee = is_call and callee_of(frame, at, constants)
            local prototype = callee and objects.prototype_of(callee)
            local builtin = is_call
                and callee ~= nil
                and not prototype
                and (callee and target.names.builtin(global, objects.identity_of(callee)) or '')
            if not constant or constants.has[constant] then
                if makes(allocation, frame, at, builtin) then
                    found, rank = place, rank - 1
                end
                if rank == 0 then
                    break
                elseif prototype then
                    go({ prototype = prototype, caller = back.frame and back }, prototype + layout.prototype.size + 4)
                elseif op ~= OP.JMP then
                    go(back.frame, back.at and back.at + 4)
                end
                if op <= OP.LAST_TEST then
                    go(frame, at + 8)
                elseif op == OP.JMP or op >= OP.FORI and op <= OP.FORL or op == OP.ITERL then
                    go(frame, Bytecode.target_at(memory, at))
                end
            end
        end
        return found
    end

    local function place_of(frames)
        local place
        for index = #frames, 1, -1 do
            place = { frame = { prototype = frames[index].prototype, caller = place }, at = frames[index].pc - 4 }
        end
        return place
    end

    -- The starts of the trace's functions. Those in the next snapshot have their callers, and the rest only its `base`.
    local function entries_of(constants, base, place)
        local callers, entries = {}, {}
        for prototype in pairs(constants.closures) do
            callers[prototype] = prototype ~= base.frame.prototype and base
        end
        while place do
            callers[place.frame.prototype], place = place.frame.caller or false, place.frame.caller
        end
        for prototype, caller in pairs(callers) do
            local frame = { prototype = prototype, caller = caller or nil }
            table.insert(entries, { frame = frame, at = prototype + layout.prototype.size + 4 })
        end
        return entries
    end

    -- `frames` and `next_frames` are those of the snapshots round the allocation, and the result has their form. Its
    -- `rank` counts the like ones since the first. The exit of a test is the branch not taken.
    return function(global, frames, next_frames, allocation, constants)
        local start, base = place_of(frames), { frame = { prototype = frames[#frames].prototype } }
        if frames[1].is_test then
            start.frame[frames[1].exit] = true
        else
            start.at = frames[1].exit
        end
        -- The search does not enter a metamethod, or a function that was an argument.
        local place = search(global, { start }, allocation, allocation.rank, constants)
            or search(global, entries_of(constants, base, place_of(next_frames)), allocation, 1, constants)
            or base
        local result = {}
        while place do
            table.insert(result, { prototype = place.frame.prototype, pc = place.at and place.at + 4 or false })
            place = place.frame.caller
        end
        return result
    end
end
