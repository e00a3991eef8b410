# A real server to record, plain LuaJIT for the agent, and the linter of its Lua.
apt_install tarantool luajit lua-check
