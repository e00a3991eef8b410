-- Works for a moment and then waits, in turn in epoll_wait and on a socket with a timeout. It prints how often a wait
-- failed with EINTR, which no signal of its own can cause.
local ffi = require('ffi')
ffi.cdef([[
    int socketpair(int, int, int, int *);
    int setsockopt(int, int, int, void *, int);
    long recv(int, void *, size_t, int);
    int epoll_create1(int);
    int epoll_wait(int, void *, int, int);
]])
local C, AF_UNIX, SOCK_STREAM, SOL_SOCKET, SO_RCVTIMEO, EINTR = ffi.C, 1, 1, 1, 20, 4

local pair, buffer, poller = ffi.new('int[2]'), ffi.new('char[64]'), C.epoll_create1(0)
assert(C.socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0)
assert(C.setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO, ffi.new('long[2]', 0, 1000), 16) == 0)

local interrupted = 0
for round = 1, 600 do
    local stop = os.clock() + 0.0005
    repeat until os.clock() > stop
    local result = round % 4 == 0 and C.recv(pair[0], buffer, 1, 0) or C.epoll_wait(poller, buffer, 1, 1)
    interrupted = interrupted + (result < 0 and ffi.errno() == EINTR and 1 or 0)
end
print(interrupted)
