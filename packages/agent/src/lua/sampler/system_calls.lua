-- Sets of Linux's system calls on x86-64, by their numbers.

local function set_of(...)
    local set = {}
    for _, list in ipairs({ ... }) do
        for _, call in ipairs(list) do
            set[call] = true
        end
    end
    return set
end

local EPOLL_WAIT, POLL_AND_SELECT = { 232, 281, 441 }, { 7, 23, 270, 271 }
-- read, write, sendfile, connect, accept, send and recv, with their kin.
local ON_A_SOCKET = { 0, 1, 19, 20, 40, 42, 43, 44, 45, 46, 47, 288, 299, 307 }
local SEMOP_SIGTIMEDWAIT_AND_IO_GETEVENTS = { 65, 220, 128, 208 }

return {
    -- An event loop waits for work in these.
    IDLE = set_of(EPOLL_WAIT, POLL_AND_SELECT),
    -- The kernel starts other calls again after a stop, but may end these with EINTR: on a socket, if it has a timeout.
    ENDED_BY_A_STOP = set_of(EPOLL_WAIT, ON_A_SOCKET, SEMOP_SIGTIMEDWAIT_AND_IO_GETEVENTS),
}
