-- Reads the rule that unwinds one native frame, from a module's `.eh_frame` in the process's memory.

local RBX, RBP, RETURN_ADDRESS = 3, 6, 16
local DATAREL_SDATA4, UDATA4 = 0x3b, 0x03
local POINTER_SIZES = { [0] = 8, [2] = 2, [3] = 4, [4] = 8, [10] = 2, [11] = 4, [12] = 8 }
local MOST_ENTRY_BYTES = 1024 * 1024

local Cursor = {}
Cursor.__index = Cursor

function Cursor:fixed(size)
    local value = 0
    for index = size - 1, 0, -1 do
        value = 256 * value + self.memory.u8(self.at + index)
    end
    self.at = self.at + size
    return value
end

function Cursor:uleb()
    local value, scale = 0, 1
    repeat
        local byte = self:fixed(1)
        value, scale = value + byte % 128 * scale, 128 * scale
    until byte < 128 or scale > 2 ^ 63
    return value, scale
end

function Cursor:sleb()
    local value, scale = self:uleb()
    return value >= scale / 2 and value - scale or value
end

-- The cursor is past an entry's length, and its `finish` is the entry's end.
local function entry_at(memory, address)
    local length = memory.unaligned_i32(address)
    local is_sound = length > 0 and length < MOST_ENTRY_BYTES
    return is_sound and setmetatable({ memory = memory, at = address + 4, finish = address + 4 + length }, Cursor)
end

-- The start of the last function at or below `address`, and its entry, from the sorted table in `.eh_frame_hdr`.
local function search_table(memory, header, address)
    if memory.u8(header + 2) ~= UDATA4 or memory.u8(header + 3) ~= DATAREL_SDATA4 then
        return nil
    end
    local low, high, found = 0, memory.u32(header + 8) - 1, nil
    while low <= high do
        local middle = math.floor((low + high) / 2)
        if header + memory.i32(header + 12 + 8 * middle) <= address then
            found, low = header + 12 + 8 * middle, middle + 1
        else
            high = middle - 1
        end
    end
    return found and header + memory.i32(found), found and header + memory.i32(found + 4)
end

-- What a group of functions has in common. The cursor is left at their first instructions.
local function common_of(cursor)
    cursor.at = cursor.at + 5
    local letters = cursor.memory.text(cursor.at, 8):match('^%Z*')
    cursor.at = cursor.at + #letters + 1
    local common = { code_step = cursor:uleb(), encoding = 0, has_data = letters:sub(1, 1) == 'z' }
    common.data_step = cursor:sleb()
    cursor:uleb()
    local length = common.has_data and cursor:uleb() or 0
    local instructions = cursor.at + length
    for letter in letters:gmatch('[LPR]') do
        local encoding = cursor:fixed(1)
        common.encoding = letter == 'R' and encoding or common.encoding
        cursor.at = cursor.at + (letter == 'P' and POINTER_SIZES[encoding % 16] or 0)
    end
    cursor.at, common.is_signal = instructions, letters:find('S') ~= nil
    return common
end

local function copy_of(rule)
    local copy = {}
    for key, value in pairs(rule) do
        copy[key] = value
    end
    return copy
end

-- Each takes the rule so far, the cursor, and the factor of offsets. A register's rule is its offset from the
-- frame's address (the CFA), nil where it is unchanged, and false where it is lost to us.
local INSTRUCTIONS = {
    [0x00] = function() end,
    [0x05] = function(rule, cursor, step)
        local register = cursor:uleb()
        rule[register] = cursor:uleb() * step
    end,
    [0x07] = function(rule, cursor)
        rule[cursor:uleb()] = false
    end,
    [0x08] = function(rule, cursor)
        rule[cursor:uleb()] = nil
    end,
    [0x09] = function(rule, cursor)
        rule[cursor:uleb()] = false
        cursor:uleb()
    end,
    [0x0c] = function(rule, cursor)
        rule.register = cursor:uleb()
        rule.offset = cursor:uleb()
    end,
    [0x0d] = function(rule, cursor)
        rule.register = cursor:uleb()
    end,
    [0x0e] = function(rule, cursor)
        rule.offset = cursor:uleb()
    end,
    [0x0f] = function(rule, cursor)
        local length = cursor:uleb()
        rule.register, cursor.at = false, cursor.at + length
    end,
    [0x10] = function(rule, cursor)
        rule[cursor:uleb()] = false
        local length = cursor:uleb()
        cursor.at = cursor.at + length
    end,
    [0x11] = function(rule, cursor, step)
        local register = cursor:uleb()
        rule[register] = cursor:sleb() * step
    end,
    [0x12] = function(rule, cursor, step)
        rule.register = cursor:uleb()
        rule.offset = cursor:sleb() * step
    end,
    [0x13] = function(rule, cursor, step)
        rule.offset = cursor:sleb() * step
    end,
    [0x2e] = function(_, cursor)
        cursor:uleb()
    end,
}
INSTRUCTIONS[0x16] = INSTRUCTIONS[0x10]
local ADVANCE_SIZES = { [2] = 1, [3] = 2, [4] = 4 }
local ADVANCE, OFFSET, RESTORE, RESTORE_EXTENDED, REMEMBER, RECALL = 0x40, 0x80, 0xc0, 0x06, 0x0a, 0x0b

-- Runs instructions until they pass `distance` bytes into the function. Returns nil at one that it does not know.
local function run(cursor, common, initial, distance)
    local rule, remembered = copy_of(initial), {}
    while rule and distance >= 0 and cursor.at < cursor.finish do
        local opcode = cursor:fixed(1)
        if opcode >= RESTORE or opcode == RESTORE_EXTENDED then
            local register = opcode >= RESTORE and opcode - RESTORE or cursor:uleb()
            rule[register] = initial[register]
        elseif opcode >= OFFSET then
            rule[opcode - OFFSET] = cursor:uleb() * common.data_step
        elseif opcode >= ADVANCE or ADVANCE_SIZES[opcode] then
            distance = distance
                - common.code_step * (opcode >= ADVANCE and opcode - ADVANCE or cursor:fixed(ADVANCE_SIZES[opcode]))
        elseif opcode == REMEMBER then
            table.insert(remembered, copy_of(rule))
        elseif opcode == RECALL then
            rule = table.remove(remembered)
        elseif INSTRUCTIONS[opcode] then
            INSTRUCTIONS[opcode](rule, cursor, common.data_step)
        else
            return nil
        end
    end
    return rule
end

-- The rule at `address`, or nil if no entry covers it: the function's `start`; the `register` and `offset` that
-- give the CFA; and where the `return_address`, `rbp` and `rbx` of the caller are.
return function(memory, header, address)
    local start, entry = search_table(memory, header, address)
    local cursor = start and entry_at(memory, entry)
    local shared = cursor and entry_at(memory, entry + 4 - cursor:fixed(4))
    if not shared then
        return nil
    end
    local common = common_of(shared)
    local size = POINTER_SIZES[common.encoding % 16] or 4
    cursor.at = cursor.at + size
    if address >= start + cursor:fixed(size) then
        return nil
    end
    local length = common.has_data and cursor:uleb() or 0
    cursor.at = cursor.at + length
    local initial = run(shared, common, {}, math.huge)
    local rule = initial and run(cursor, common, initial, address - start) or {}
    return {
        start = start,
        is_signal = common.is_signal,
        register = rule.register,
        offset = rule.offset,
        return_address = rule[RETURN_ADDRESS],
        rbp = rule[RBP],
        rbx = rule[RBX],
    }
end
