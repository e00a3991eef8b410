-- A copy of a function's bytecode, with its loops and the paths through them. Instructions are counted from 0.
--
-- A region is a loop or the whole function: the instructions `from` and `to`, and the `head`, where its traces start.

local OP = {
    ISLT = 0,
    ISNEP = 11,
    LAST_TEST = 15,
    MOV = 18,
    UNM = 20,
    LEN = 21,
    MODVN = 26,
    MODNV = 31,
    MODVV = 36,
    POW = 37,
    CAT = 38,
    KSTR = 39,
    UGET = 45,
    USETV = 46,
    USETP = 49,
    UCLO = 50,
    FNEW = 51,
    TNEW = 52,
    TDUP = 53,
    GGET = 54,
    GSET = 55,
    TGETV = 56,
    TGETS = 57,
    TGETR = 59,
    TSETV = 60,
    TSETS = 61,
    TSETB = 62,
    TSETR = 64,
    CALLM = 65,
    CALL = 66,
    CALLMT = 67,
    CALLT = 68,
    ITERC = 69,
    ITERN = 70,
    VARG = 71,
    ISNEXT = 72,
    RETM = 73,
    RET1 = 76,
    FORI = 77,
    JFORI = 78,
    FORL = 79,
    IFORL = 80,
    JFORL = 81,
    ITERL = 82,
    IITERL = 83,
    JITERL = 84,
    LOOP = 85,
    ILOOP = 86,
    JLOOP = 87,
    JMP = 88,
    FUNCF = 89,
    FUNCV = 92,
}
local MOST_INSTRUCTIONS, NO_JIT_FLAG, JUMP_BIAS = 20000, 8, 0x8000

local Bytecode = { OP = OP, MOST_INSTRUCTIONS = MOST_INSTRUCTIONS }
Bytecode.__index = Bytecode

local function is_jump(op)
    return op == OP.JMP or op == OP.UCLO or op == OP.ISNEXT
end

function Bytecode:target(index)
    return index + 1 + self.d[index] - JUMP_BIAS
end

-- The same by addresses, without a copy.
function Bytecode.target_at(memory, at)
    return at + 4 + 4 * (memory.u16(at + 2) - JUMP_BIAS)
end

-- The compiler overwrites the operand of a loop's own instruction, so loops are found by the jumps round them.
function Bytecode:find_loops()
    local op, first_jump_to, last_jump_back = self.op, {}, {}
    local function add(entry, from, to, head)
        self.loop_entered_at[entry] = { from = from, to = to, head = head }
        table.insert(self.loops, self.loop_entered_at[entry])
    end
    for index = 1, self.last do
        local target = self:target(index)
        if (op[index] == OP.FORI or op[index] == OP.JFORI) and target > index + 1 and target <= self.last then
            self.is_target[index + 1], self.is_target[target] = true, true
            add(index, index + 1, target - 1, target - 1)
        elseif is_jump(op[index]) and target > 0 and target <= self.last then
            self.is_target[target] = self.is_target[target] or target ~= index + 1
            first_jump_to[target] = first_jump_to[target] or index
            last_jump_back[target] = target <= index and index or nil
        elseif op[index] >= OP.ITERL and op[index] <= OP.JITERL and first_jump_to[index - 1] then
            local entry = first_jump_to[index - 1]
            add(entry, entry + 1, index, op[index - 1] == OP.ITERC and index or index - 1)
        end
    end
    for from, to in pairs(last_jump_back) do
        -- The instruction of a loop that is made with goto stands at its end.
        local head = op[to - 1] >= OP.LOOP and op[to - 1] <= OP.JLOOP and to - 1 or from
        while head <= to and (op[head] < OP.LOOP or op[head] > OP.JLOOP) do
            head = head + 1
        end
        if head <= to then
            add(from, from, to, head)
        end
    end
end

-- Nil for a function that is too long.
function Bytecode.read(memory, layout, prototype)
    local P = layout.prototype
    local last, address = memory.u32(prototype + P.instructions) - 1, prototype + P.size
    if last < 1 or last >= MOST_INSTRUCTIONS then
        return nil
    end
    local code = setmetatable({
        address = address,
        last = last,
        is_jit_off = math.floor(memory.u8(prototype + P.bytes + 5) / NO_JIT_FLAG) % 2 == 1,
        whole = { from = 0, to = last, head = 0 },
        op = {},
        d = {},
        loops = {},
        loop_entered_at = {},
        is_target = {},
    }, Bytecode)
    for index = 0, last do
        local instruction = memory.u32(address + 4 * index)
        code.op[index], code.d[index] = instruction % 256, math.floor(instruction / 65536)
    end
    code:find_loops()
    return code
end

-- The innermost region that holds an instruction, and a `later` one if that is given.
function Bytecode:region_of(index, later)
    local best = self.whole
    for _, loop in ipairs(self.loops) do
        local holds = loop.from <= index and (later or index) <= loop.to
        best = holds and loop.to - loop.from < best.to - best.from and loop or best
    end
    return best
end

-- The compiler patches a region's head: 'blacklisted', 'compiled', or else 'open'.
function Bytecode:status_of(region)
    local op = self.op[region.head]
    return op >= OP.FORL
            and ({ 'open', 'blacklisted', 'compiled' })[(op - (op < OP.JMP and OP.FORL or OP.FUNCF)) % 3 + 1]
        or 'open'
end

function Bytecode:returns_at(index)
    local op = self.op[index]
    return op == OP.CALLMT or op == OP.CALLT or op >= OP.RETM and op <= OP.RET1
end

-- What may follow an instruction in one pass through a region, whose end is `region.to + 1`. An inner loop runs once.
function Bytecode:successors(region, index)
    local op, finish = self.op[index], region.to + 1
    local function within(target)
        return target == region.from and finish or target > index and target < finish and target or nil
    end
    if self:returns_at(index) then
        return region == self.whole and finish or nil
    elseif is_jump(op) then
        return within(self:target(index))
    elseif op == OP.FORI or op == OP.JFORI then
        return index + 1, within(self:target(index))
    end
    return index + 1, op <= OP.LAST_TEST and within(index + 2) or nil
end

-- Calls `visit` with each instruction on a path from one to before another, and with whether it is on every path.
function Bytecode:each_between(region, from, to, visit)
    local leads_there, reach, is_reached = { [to] = true }, from, { [from] = true }
    for index = to - 1, from, -1 do
        local one, other = self:successors(region, index)
        leads_there[index] = leads_there[one or false] or leads_there[other or false]
    end
    for index = from, to - 1 do
        if index == from or is_reached[index] and leads_there[index] then
            visit(index, reach <= index)
            for _, next_index in pairs({ self:successors(region, index) }) do
                is_reached[next_index], reach = true, leads_there[next_index] and math.max(reach, next_index) or reach
            end
        end
    end
end

-- In their order, the instructions that run in every pass through a region that runs the one at `index`.
function Bytecode:unavoidable(region, index)
    local found = {}
    local function add(each, is_unavoidable)
        found[#found + 1] = is_unavoidable and each or nil
    end
    self:each_between(region, region.from, index, add)
    self:each_between(region, index, region.to + 1, add)
    return found
end

return Bytecode
