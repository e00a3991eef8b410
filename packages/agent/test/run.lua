-- Runs one test of a file under plain LuaJIT, or lists their names:  luajit run.lua FILE [NAME]

local folder = arg[0]:match('^(.*)/') or '.'

table.insert(package.loaders, 1, function(name)
    local module = name:match('^ljprof%.(.+)')
    return module and assert(loadfile(folder .. '/../src/lua/' .. module:gsub('%.', '/') .. '.lua'))
end)
package.path = folder .. '/?.lua;' .. package.path

local tests = dofile(arg[1])
if arg[2] then
    tests[arg[2]]()
    -- This does not close the VM, whose memory a second thread may still use.
    os.exit(0)
end
for name in pairs(tests) do
    print(name)
end
