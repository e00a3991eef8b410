-- Empties the statements and fields that hold no touched line. What is left round a touched function is
-- what names it: the heads of the functions, calls and tables that it is in, and their ends. Lines stay
-- whole or go whole. It gives the same text as its twin in the client, excerpt.ts.

local function set_of(words)
    local set = {}
    for word in words:gmatch('%S+') do set[word] = true end
    return set
end

local ENDS_BLOCK = set_of('end else elseif until')
local CLOSES = set_of(') ] } then end else elseif until')
local GOES_ON = set_of('and or')
local NEEDS_MORE = set_of('and or not local return goto until')
-- Only a block or a table has parts that can be left out. A head lasts until its block starts.
local OPENS = {
    ['('] = 'brackets', ['['] = 'brackets', ['{'] = 'table', ['function'] = 'function head',
    ['for'] = 'loop head', ['while'] = 'loop head', ['if'] = 'condition', ['elseif'] = 'condition',
    ['then'] = 'block', ['else'] = 'block', ['do'] = 'block', ['repeat'] = 'block',
}
local LABEL = '^::[ \t]*[%w_]+[ \t]*::'
-- Stands for a list's item that is left out, so that the later ones keep their numbers.
local LEFT_OUT_ITEM = '_,'

-- Whether one part of a construct ends with the code of one line, and another starts with the next.
local function is_between_parts(kind, before, after)
    if kind == 'table' then return before:find('^[{,;]', -1) or after:find('^}') end
    if kind ~= 'block' then return false end
    local next_word = after:match('^[%w_\128-\255]+')
    if ENDS_BLOCK[next_word] then return true end
    if GOES_ON[next_word] or not next_word and not after:find(LABEL) then return false end
    local reversed = before:reverse()
    local last_word = reversed:match('^[%w_\128-\255]+')
    if last_word then return not NEEDS_MORE[last_word:reverse()] end
    return reversed:find("^[)%]}';]") or reversed:find('^%.%.%.') or reversed:find(LABEL)
end

-- For each line, the last touched line up to it, or 0.
local function last_touched_lines(touched, count)
    local last_of_first = {}
    for _, range in ipairs(touched) do
        local first, last = range.first or range.line, range.last or range.line
        -- A main chunk starts on line 0, and only its own lines that ran count.
        if first > 0 then last_of_first[first] = math.max(last, last_of_first[first] or 0) end
    end
    local last_touched, reach = {[0] = 0}, 0
    for line = 1, count do
        reach = math.max(reach, last_of_first[line] or 0)
        last_touched[line] = math.min(line, reach)
    end
    return last_touched
end

local function prune(lines, last_touched)
    local top = {kind = 'block', part_start = 1, items = 0}

    local function push(kind)
        top = {kind = kind, items = 0, outer = top}
    end

    local function pop(line)
        for first, items in pairs(top.left_out or {}) do
            if last_touched[line] > first then lines[first] = LEFT_OUT_ITEM:rep(items) end
        end
        top = top.outer or top
    end

    local function end_part(next_line)
        local first = top.part_start
        -- A goto that is kept may need the label.
        if first and not top.has_label and last_touched[next_line - 1] < first then
            for line = first, next_line - 1 do lines[line] = '' end
            if top.kind == 'table' and top.items > 0 then
                top.left_out = top.left_out or {}
                top.left_out[first] = top.items
            end
        end
        top.part_start, top.items, top.has_label = next_line, 0, false
    end

    local function take(token, line)
        if token == ',' or token == ';' then
            top.items = top.items + 1
        elseif CLOSES[token] or token == 'do' and top.kind == 'loop head' then
            pop(line)
            if token == ')' and top.kind == 'function head' then
                pop(line)
                push('block')
            end
        elseif token == '=' then
            top.items = top.items - 1
        elseif token == '::' then
            top.has_label = true
        end
        if OPENS[token] then push(OPENS[token]) end
    end

    local before = ''
    for line = 1, #lines do
        local first = lines[line]:find('%S')
        if first then
            local code = lines[line]:match('^.*%S', first)
            if is_between_parts(top.kind, before, code) then end_part(line) end
            local plain = code:gsub("'[%w_./-]+'", ' ')
            for word, operator, mark in plain:gmatch('([%w_\128-\255]*)([=~<>:]*)([^%w_\128-\255=~<>:]?)') do
                if word ~= '' then take(word, line) end
                if operator ~= '' then take(operator:find('::', 1, true) and '::' or operator, line) end
                if mark ~= ' ' then take(mark, line) end
            end
            before = code
        end
    end
    end_part(#lines + 1)
end

-- Of blanked Lua, the touched lines and what it takes to parse and name them; the other lines become empty.
-- `touched` lists functions as {first = linedefined, last = lastlinedefined}, and lines of the top level as
-- {line = N}. Text that does not parse gives nil.
return function(blanked, touched)
    if not loadstring(blanked, '=excerpt') then return nil end
    local lines = {}
    for line in (blanked .. '\n'):gmatch('([^\n]*)\n') do lines[#lines + 1] = line end
    prune(lines, last_touched_lines(touched, #lines))
    return table.concat(lines, '\n')
end
