-- Inside the agent a failure is raised. At its edge it becomes nil, a message and a code.

local failure = {}

function failure.refuse(code, message, ...)
    error({ code = code, message = message:format(...) }, 0)
end

-- The message and the code of what `pcall` caught.
function failure.describe(problem)
    if type(problem) == 'table' and problem.code then
        return problem.message, problem.code
    end
    return tostring(problem), 'failed'
end

local function unwrap(ok, ...)
    if ok then
        return ...
    end
    return nil, failure.describe(...)
end

function failure.protected(work)
    return function(...)
        return unwrap(pcall(work, ...))
    end
end

return failure
