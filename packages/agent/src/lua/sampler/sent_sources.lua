-- Sends the client each Lua file that a sample touches, and sends it again only if its text has changed.
--
-- A file on disk may change long before the program loads it, or without that. So the client is also told when a
-- function of the file turns up at a new address, which shows that the file has been loaded again.

-- Past these limits, a cut forgets the files that its stretch has not touched.
local MOST_FILES, MOST_BYTES, MOST_PROTOTYPES = 500, 8 * 1024 * 1024, 2000

return function(source_of)
    local sent, files, count, bytes = {}, {}, 0, 0

    local function send_if_changed(samples, file, known)
        local ok, text = pcall(source_of, file)
        if ok and text and text ~= known.text then
            known.text, bytes = text, bytes + #text - #known.text
            samples:source(file, text)
        end
    end

    -- A frame is new in this stretch. Its function has these `lines`, and this `prototype`.
    function sent.touch(samples, file, lines, prototype)
        if not files[file] then
            files[file], count = { text = '', prototypes = {}, count = 0 }, count + 1
        end
        local known = files[file]
        local has_moved = (known.prototypes[lines] or prototype) ~= prototype
        if not known.is_touched or has_moved and not known.is_reloaded then
            send_if_changed(samples, file, known)
        end
        if has_moved and not known.is_reloaded and samples.options.every then
            samples:about_file('reloaded', file)
        end
        if has_moved or known.count == MOST_PROTOTYPES then
            known.prototypes, known.count = {}, 0
        end
        known.count = known.count + (known.prototypes[lines] and 0 or 1)
        known.prototypes[lines], known.is_touched, known.is_reloaded = prototype, true, known.is_reloaded or has_moved
    end

    function sent.end_stretch(samples)
        local is_full = count > MOST_FILES or bytes > MOST_BYTES
        for file, known in pairs(files) do
            if is_full and not known.is_touched then
                files[file], count, bytes = nil, count - 1, bytes - #known.text
                samples:about_file('forget', file)
            end
            known.is_touched, known.is_reloaded = false, false
        end
    end

    return sent
end
