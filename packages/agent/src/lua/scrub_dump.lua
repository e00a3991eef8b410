-- Copies a memprof dump, with the text in its chunk names blanked. docs/formats.md describes a dump.
local bit = require('bit')
local ffi = require('ffi')
local blank = require('ljprof.blank')

local END_MARK, PROLOGUE_SIZE, LATEST_VERSION = 0x80, 7, 3
-- In a layout, a positive value is how many numbers follow the header.
local UNKNOWN, LUA_SYMBOL, C_SYMBOL = 0, -1, -2
local MOST_NAME_BYTES = 64 * 2 ^ 20

local function symtab_layout(version)
    local layout = ffi.new('int8_t[256]', {LUA_SYMBOL, UNKNOWN})
    if version == 2 then layout[1] = 4 end
    if version == 3 then layout[1], layout[2] = C_SYMBOL, 3 end
    return layout
end

local function stream_layout(version)
    local layout = ffi.new('int8_t[256]')
    local numbers_of_site = {0, 2, 1, version == 2 and 2 or 1}
    for source = 1, version == 1 and 3 or 4 do
        local site = numbers_of_site[source]
        layout[4 * source + 1], layout[4 * source + 2], layout[4 * source + 3] = site + 2, site + 2, site + 4
    end
    -- Header 1 is a library that has no symbols.
    if version == 3 then layout[1], layout[8], layout[12], layout[16] = C_SYMBOL, LUA_SYMBOL, C_SYMBOL, 3 end
    return layout
end

-- The offset of the first record from `at` on that is not a whole one of numbers alone. This is nearly all
-- the work, so it is one loop with one likely path, which the JIT compiles well.
local function skip_numbers(bytes, at, size, layout)
    local record, left = at, 0
    for offset = at, size - 1 do
        local byte = bytes[offset]
        if left == 0 then
            record, left = offset, layout[byte]
            if left <= 0 then return record end
        else
            left = left - 1 + bit.rshift(byte, 7)
        end
    end
    return left == 0 and size or record
end

-- The number at `at`, and the offset after it, which is past `size` if the number is not whole.
local function number_at(bytes, at, size)
    local number, scale = 0, 1
    while at < size and bytes[at] >= 0x80 do
        number, scale, at = number + (bytes[at] - 0x80) * scale, scale * 0x80, at + 1
    end
    return at < size and number + bytes[at] * scale or 0, at + 1
end

local function encode_number(number)
    if number < 0x80 then return string.char(number) end
    return string.char(number % 0x80 + 0x80) .. encode_number(math.floor(number / 0x80))
end

-- Rewrites the whole records at the start of `text`. Returns them, and the length that they had. It sets
-- `dump.wanted` to how long the rest must be to be worth another try, or else `dump.outcome`.
local function scrub_piece(dump, text)
    local bytes, size = ffi.cast('const uint8_t *', text), #text
    local pieces, copied, at = {}, 0, 0
    dump.wanted = 0
    while at < size and not dump.outcome do
        if not dump.layout then
            if at + PROLOGUE_SIZE > size then break end
            local version = bytes[at + 3]
            if text:sub(at + 1, at + 3) ~= dump.magic or version < 1 or version > LATEST_VERSION then
                dump.outcome = 'unknown format'
                break
            end
            dump.layout = (dump.magic == 'ljs' and symtab_layout or stream_layout)(version)
            at = at + PROLOGUE_SIZE
        end
        at = skip_numbers(bytes, at, size, dump.layout)
        if at == size then break end
        local kind = dump.layout[bytes[at]]
        if bytes[at] == END_MARK then
            if dump.magic == 'ljm' then dump.outcome = 'whole' end
            dump.magic, dump.layout, at = 'ljm', nil, at + 1
        elseif kind == UNKNOWN then
            dump.outcome = 'damaged'
        elseif kind > 0 then
            break
        else
            local _, length_at = number_at(bytes, at + 1, size)
            local length, name_at = number_at(bytes, length_at, size)
            local after = name_at + length
            -- A number of very many bytes reads as NaN.
            if length > MOST_NAME_BYTES or length ~= length then
                dump.outcome = 'damaged'
                break
            end
            if kind == LUA_SYMBOL then _, after = number_at(bytes, after, size) end
            if after > size then
                dump.wanted = after - at
                break
            end
            if kind == LUA_SYMBOL then
                local name = text:sub(name_at + 1, name_at + length)
                -- The functions of one chunk come one after another.
                if name ~= dump.name then dump.name, dump.blanked = name, blank.chunk_name(name, dump.no_sources) end
                if dump.blanked ~= name then
                    local renamed = encode_number(#dump.blanked) .. dump.blanked
                    pieces[#pieces + 1] = text:sub(copied + 1, length_at) .. renamed
                    copied = name_at + length
                end
            end
            at = after
        end
    end
    pieces[#pieces + 1] = text:sub(copied + 1, at)
    return table.concat(pieces), at
end

for _, hot in ipairs({skip_numbers, number_at, scrub_piece}) do jit.on(hot) end

-- `read()` gives the next piece of the dump or nil, and `write(piece)` takes the copy; both may yield.
-- `options.no_sources` keeps no text at all. Only whole records are copied, since the rest may hold text.
-- Returns 'whole', or why the copy ends early: 'cut', 'damaged' or 'unknown format'.
return function(read, write, options)
    local dump = {magic = 'ljs', wanted = 0, no_sources = options and options.no_sources}
    local waiting, waiting_size = {}, 0
    for piece in read do
        waiting[#waiting + 1], waiting_size = piece, waiting_size + #piece
        if waiting_size >= dump.wanted then
            local text = table.concat(waiting)
            local scrubbed, used = scrub_piece(dump, text)
            if scrubbed ~= '' then write(scrubbed) end
            if dump.outcome then return dump.outcome end
            waiting, waiting_size = {text:sub(used + 1)}, #text - used
        end
    end
    return 'cut'
end
