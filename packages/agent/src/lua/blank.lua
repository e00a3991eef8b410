-- Takes the program's data out of text that leaves the server. Each function gives the same text as
-- its twin in the client: blankLua, blankChunkName and maskFiberName.
local bit = require('bit')

local blank = {}

-- What may start a comment or a string, or else has no place in Lua code.
local SPECIAL = '[-"\'[%z\1-\8\14-\31\127$@\\`]'
local DASH, BRACKET, QUOTE, APOSTROPHE = ('-["\''):byte(1, 4)

-- Lua takes "\r\n" and "\n\r" for one line end.
local function plain_line_ends(run)
    local count, at = 0, 1
    while at <= #run do
        count = count + 1
        at = at + (run:byte(at) == run:byte(at + 1) and 1 or 2)
    end
    return ('\n'):rep(count)
end

-- The content and the last position of the long bracket at `start`; false if it never ends; nil if there is none.
local function long_bracket_at(text, start)
    local _, opened, level = text:find('^%[(=*)%[', start)
    if not opened then return nil end
    local close, last = text:find(']' .. level .. ']', opened + 1, true)
    if not close then return false end
    return text:sub(opened + 1, close - 1), last
end

local function quoted_at(text, start)
    local quote, at = text:sub(start, start), start + 1
    while true do
        local found, _, character = text:find('(["\'\\\n])', at)
        if not found or character == '\n' then return false end
        if character == quote then return text:sub(start + 1, found - 1), found end
        at = found + 1
        if character == '\\' then at = text:match('^z%s*()', at) or at + 1 end
    end
end

local function line_end(text, start)
    return text:find('\n', start, true) or #text + 1
end

local function line_breaks_of(text)
    return text:find('\n', 1, true) and text:gsub('[^\n]+', '') or ''
end

local function without_trailing_space(code)
    local last = #code
    while last > 0 and code:find('^[ \t]', last) do last = last - 1 end
    return code:sub(1, last)
end

local function is_call_of_require(code)
    if not code:find('require', 1, true) then return false end
    local reversed = code:reverse()
    local after = reversed:match('^[ \t\n]*%(()') or 1
    local before = reversed:match('^[ \t\n]*eriuqer()', after)
    return before and not reversed:find('^[%w_\128-\255]', before) and not reversed:find('^[ \t\n]*[.:]', before)
end

local function blank_string(content, is_long, code_before)
    if is_call_of_require(code_before) and content:find('^[%w_./-]+$') then return "'" .. content .. "'" end
    local breaks = line_breaks_of(content)
    if is_long and breaks ~= '' then return '[[...' .. breaks .. ']]' end
    return "'..." .. ('\\\n'):rep(#breaks) .. "'"
end

-- The blanked text up to where it stops being Lua, and whether that is all of it.
local function blank_start(text)
    if text:sub(1, 3) == '\239\187\191' then text = text:sub(4) end
    if text:find('\r', 1, true) then text = text:gsub('[\r\n]+', plain_line_ends) end
    local pieces, copied = {}, text:sub(1, 1) == '#' and line_end(text, 1) or 1
    local start = text:find(SPECIAL, copied)
    while start do
        local first, second = text:byte(start, start + 1)
        local is_comment = first == DASH and second == DASH
        local content, last
        if is_comment or first == BRACKET then
            content, last = long_bracket_at(text, is_comment and start + 2 or start)
        elseif first == QUOTE or first == APOSTROPHE then
            content, last = quoted_at(text, start)
        elseif first ~= DASH then
            content = false
        end
        if content == false then return table.concat(pieces) .. text:sub(copied, start - 1), false end

        if is_comment then
            local code, breaks = text:sub(copied, start - 1), content and line_breaks_of(content) or ''
            pieces[#pieces + 1] = content and breaks == '' and code .. ' ' or without_trailing_space(code) .. breaks
            copied = last and last + 1 or line_end(text, start)
        elseif content then
            local code = text:sub(copied, start - 1)
            pieces[#pieces + 1] = code .. blank_string(content, first == BRACKET, code)
            copied = last + 1
        end
        start = text:find(SPECIAL, math.max(copied, start + 1))
    end
    return table.concat(pieces) .. text:sub(copied), true
end

-- Lua with no comments, and '...' for each string but the module that require() is given. All code
-- stays on its line. Text that cannot be split into tokens gives nil.
function blank.source(text)
    local blanked, is_whole = blank_start(text)
    return is_whole and blanked or nil
end

-- The low 32 bits of a product, which a double cannot hold whole.
local function multiply(a, b)
    return bit.tobit(bit.band(a, 0xffff) * b + bit.lshift(bit.rshift(a, 16) * b, 16))
end

local function digest(text)
    local first, second = 0x811c9dc5, 0
    for at = 1, #text do
        first = multiply(bit.bxor(first, text:byte(at)), 0x01000193)
        second = bit.bxor(multiply(bit.bxor(second, first), 0x85ebca6b), bit.rshift(second, 15))
    end
    return bit.tohex(second, 8):sub(1, 2) .. bit.tohex(first, 8)
end

-- A chunk's name, with any text in it blanked. With `no_sources`, or where the text is not Lua, only its
-- digest is left. One word is a name that lacks its `=`, as those of the builtins in Lua do.
function blank.chunk_name(name, no_sources)
    if name:find('^[@=]') or name:find('^[%w_.]+$') then return name end
    local blanked, is_whole = blank_start(name)
    return is_whole and not no_sources and blanked or '=[string ' .. digest(blanked) .. ']'
end

local function mask_host(before, host, port)
    local is_address = host == 'localhost' or host:find('.', 1, true) or before == '@' or #port >= 4
    return before .. (is_address and '*' or host .. ':*')
end

-- 'http/203.0.113.7:40112' becomes 'http/*'. A name may be cut short, even inside an address.
function blank.fiber_name(name)
    if not name:find('[.:]') then return name end
    return (name:gsub('%[?%f[%w:]::[%w.:%%%]]*', '*')
        :gsub('%[?%f[%w]%x%x%x%x:%x*:[%w.:%%%]]*', '*')
        :gsub('%f[%w]%d+%.%d+%.[%d.:]*', '*')
        :gsub('(@?)([%w_.-]*):(%d%d+)', mask_host))
end

return blank
