local support = { MIB = 1024 * 1024 }

function support.equal(actual, expected)
    if actual ~= expected then
        error(('expected %s, got %s'):format(tostring(expected), tostring(actual)), 2)
    end
end

function support.matches(text, pattern)
    if not tostring(text):find(pattern) then
        error(('expected /%s/ in: %s'):format(pattern, tostring(text)), 2)
    end
end

-- The code and the message with which `work` refuses.
function support.refusal(work, ...)
    local ok, problem = pcall(work, ...)
    assert(not ok and type(problem) == 'table', ok and 'nothing was refused' or problem)
    return problem.code, problem.message
end

-- A clock that moves only when it is told to, and a disk of `free` bytes.
function support.fake_system()
    local system = { is_supported = true, now = 0, free = 2 ^ 40, file_limit = math.huge, files = {}, open = {} }

    local function open(path)
        local fd = 3
        while system.open[fd] do
            fd = fd + 1
        end
        system.open[fd] = system.files[path]
        return system.open[fd] and fd
    end

    function system.milliseconds()
        return system.now
    end
    function system.sleep(milliseconds)
        system.now = system.now + milliseconds
    end
    function system.free_space()
        return system.free
    end
    function system.largest_file()
        return system.file_limit
    end
    function system.exists(path)
        return system.files[path] ~= nil
    end
    function system.create(path)
        system.files[path] = { path = path, text = '', padding = 0 }
        return open(path)
    end
    function system.write(fd, text)
        system.open[fd].text = system.open[fd].text .. text
        return true
    end
    function system.size_of(fd)
        return #system.open[fd].text + system.open[fd].padding
    end
    function system.read_at(fd, offset, length)
        return system.open[fd].text:sub(offset + 1, offset + length)
    end
    function system.read_link(path)
        return (system.open[tonumber(path:match('%d+$'))] or {}).path
    end
    function system.close(fd)
        system.open[fd] = nil
    end
    function system.remove(path)
        system.files[path] = nil
    end
    function system.close_on_exec(fd)
        system.kept_from_children = fd
    end
    function system.make_private_folder()
        return '/tmp/private'
    end
    function system.process_id()
        return 100
    end
    function system.read_file() end
    system.open_to_read = open
    return system
end

return support
