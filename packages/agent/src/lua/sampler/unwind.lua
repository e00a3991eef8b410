-- Walks native frames, with one small cached rule for each address.

local cached = require('ljprof.sampler.address_cache')
local read_rule = require('ljprof.sampler.eh_frame')

local CFA_REGISTERS = { [3] = 'rbx', [6] = 'rbp', [7] = 'sp' }
local MOST_FRAMES = 256
-- Where the kernel keeps the interrupted registers, from the stack pointer of a signal handler's caller.
local SIGNAL_CONTEXT = { rbp = 120, rbx = 128, sp = 160, ip = 168 }
-- A function that has pushed nothing yet, as a stub of the PLT has not.
local LEAF_RULE = { register = 7, offset = 8, return_address = -8 }

return function(memory, modules)
    local unwind = {}

    unwind.rule_at = cached(function(module, address)
        return module.eh_frame_header and read_rule(memory, module.eh_frame_header, address)
    end)

    -- In an epilogue, a rule may still point below the stack pointer, at a register that has been popped.
    local function restored(registers, name, cfa, offset)
        if offset == nil or offset and cfa + offset < registers.sp then
            return registers[name]
        end
        return offset and memory.u64(cfa + offset) or nil
    end

    local function caller_of(registers, rule)
        if rule.is_signal then
            local interrupted = { is_interrupted = true }
            for name, offset in pairs(SIGNAL_CONTEXT) do
                interrupted[name] = memory.u64(registers.sp + offset)
            end
            return interrupted
        end
        local base = registers[CFA_REGISTERS[rule.register]]
        local cfa = base and rule.return_address and base + rule.offset
        return cfa
                and cfa > registers.sp
                and cfa % 8 == 0
                and {
                    ip = memory.u64(cfa + rule.return_address),
                    sp = cfa,
                    rbp = restored(registers, 'rbp', cfa, rule.rbp),
                    rbx = restored(registers, 'rbx', cfa, rule.rbx),
                }
            or nil
    end

    -- Walks from `registers` up to `top`, the interpreter (the function that starts at `vm`), or code of no module.
    -- Returns the frames, innermost first, and the registers of the frame that it stopped at; nil for those if
    -- it lost its way.
    function unwind.walk(registers, top, vm, is_innermost)
        local frames = {}
        while registers and registers.sp < top and #frames < MOST_FRAMES do
            -- A return address belongs to the instruction before it.
            local address = (is_innermost or registers.is_interrupted) and registers.ip or registers.ip - 1
            local module = modules.at(address)
            local rule = module and unwind.rule_at(module, address)
            local is_vm = rule and rule.start == vm
            if not module or is_vm and not is_innermost then
                return frames, registers
            elseif not is_vm then
                table.insert(frames, { module = module, address = address, start = rule and rule.start })
            end
            if rule and rule.return_address == false and not rule.is_signal then
                return frames, registers
            end
            -- The interpreter's one rule is wrong for the helpers in it, such as those that compiled code calls.
            local is_leaf = is_innermost and (is_vm or not rule or not rule.register)
            local caller = (is_leaf or rule) and caller_of(registers, is_leaf and LEAF_RULE or rule) or nil
            if caller and is_vm then
                caller.rdx = registers.rdx
            end
            registers, is_innermost = caller, false
        end
        return frames, #frames < MOST_FRAMES and registers or nil
    end

    return unwind
end
