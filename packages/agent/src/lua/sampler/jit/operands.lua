-- Tells which constant an instruction of a compiled function names, or which function it calls.
--
-- A `frame` has its `prototype`, and a `caller` if it is inlined. `constants` are those of the trace.

local OP = require('ljprof.sampler.jit.bytecode').OP

local MOST_ARGUMENT_STEPS = 200

return function(memory, layout, objects)
    local u8, u16, reference = memory.u8, memory.u16, objects.reference

    -- The string or template that the instruction at `at` names, if any.
    local function constant_of(frame, at)
        local op = u8(at)
        local index = (op == OP.TGETS or op == OP.TSETS) and u8(at + 2)
            or (op == OP.GGET or op == OP.KSTR or op == OP.TDUP) and u16(at + 2)
        return index
            and reference(reference(frame.prototype + layout.prototype.constants) - (index + 1) * layout.reference)
    end

    -- A closure's upvalues follow its code, and each points to its value.
    local function upvalue_of(closure, index)
        local upvalue = reference(closure + layout.func.code + (index + 1) * layout.reference)
        local kind, object = objects.value_at(reference(upvalue + 4 * layout.reference))
        return kind == objects.FUNCTION and object
    end

    -- The function that an instruction calls. False if it is none that the trace has, as a C type is not; nil if it
    -- comes from a variable of an inlined function, where there is no telling.
    local function callee_of(frame, call, constants)
        local at, first = call - 4, math.max(frame.prototype + layout.prototype.size, call - 4 * MOST_ARGUMENT_STEPS)
        while at > first and u8(at + 1) ~= u8(call + 1) do
            at = at - 4
        end
        if u8(at) == OP.MOV and frame.caller then
            return nil
        end
        local closure = u8(at) == OP.UGET and constants.closures[frame.prototype]
        return closure and upvalue_of(closure, u16(at + 2))
            or constants.loaded[u8(at) == OP.MOV and u16(at + 2) or constant_of(frame, at)]
            or false
    end

    return { constant_of = constant_of, callee_of = callee_of }
end
