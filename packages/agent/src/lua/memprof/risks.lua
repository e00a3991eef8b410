-- What a memory recording could cost the server, and the refusals that follow from it.

local jit = require('jit')
local facts = require('ljprof.facts')
local refuse = require('ljprof.failure').refuse
local BUFFER_SIZE = require('ljprof.memprof.state').BUFFER_SIZE

local MIB = 1024 * 1024

-- The smallest block takes 16 bytes, and its allocation and its free take up to 36 in the dump.
local DUMP_BYTES_PER_BYTE = 36 / 16
-- Two full collections of a heap of small tables took 2 ms for each MiB.
local COLLECT_MILLISECONDS_PER_BYTE, MOST_PAUSE_MILLISECONDS = 2 / MIB, 100

local risks = {}

-- Code that never yields lets us look at the dump's size only once in a cycle of the collector, from a finalizer.
-- This is the most that one cycle can write. A write that fails under memprof crashes the process.
function risks.unchecked_bytes()
    local pause = collectgarbage('setpause', 200)
    collectgarbage('setpause', pause)
    return 2 * BUFFER_SIZE + DUMP_BYTES_PER_BYTE * facts.lua_heap() * math.max(1, pause / 100)
end

function risks.collect_milliseconds()
    return facts.lua_heap() * COLLECT_MILLISECONDS_PER_BYTE
end

-- A full collection would start a collector that the program has stopped. The heap may have grown since the start.
function risks.may_collect(options)
    return collectgarbage('isrunning')
        and (options.force or risks.collect_milliseconds() <= 2 * MOST_PAUSE_MILLISECONDS)
end

local function why_missing(memprof)
    if not memprof then
        return rawget(_G, '_TARANTOOL') and 'it came with Tarantool 2.7.1' or "it is only in Tarantool's fork of LuaJIT"
    elseif jit.arch ~= 'x64' and jit.arch ~= 'x86' then
        return 'it exists only on x86, and this is ' .. jit.arch
    elseif memprof.available == false then
        return 'it was left out of this build'
    end
end

function risks.require_memprof()
    local misc = rawget(_G, 'misc')
    local memprof = type(misc) == 'table' and misc.memprof
    local reason = why_missing(memprof)
    return reason and refuse('unavailable', 'this server has no memprof: %s', reason) or memprof
end

-- `force` accepts all of these, so they are named together.
function risks.check(options)
    local found, is_running = {}, collectgarbage('isrunning')
    if options.collect and not is_running then
        refuse('failed', 'the program has stopped the collector, and a collection would start it again')
    elseif options.collect and risks.collect_milliseconds() > MOST_PAUSE_MILLISECONDS then
        table.insert(
            found,
            ('collecting its Lua heap of %d MiB would freeze the server for up to %.1f s'):format(
                facts.lua_heap() / MIB,
                risks.collect_milliseconds() / 1e3
            )
        )
    elseif not is_running then
        table.insert(
            found,
            "the program has stopped the collector, so the dump's size cannot be watched in code "
                .. 'that never yields, and a full disk would crash the server'
        )
    end
    if facts.version:find('^Tarantool 2%.7%.[01]%f[%D]') then
        table.insert(found, 'before Tarantool 2.7.2, memprof can crash the server')
    end
    if #found > 0 and not options.force then
        refuse('risky', '%s', table.concat(found, '; '))
    end
end

function risks.may_flood()
    return jit.os == 'Linux' and not facts.version:find('^Tarantool 2%.[789]%.')
end

return risks
