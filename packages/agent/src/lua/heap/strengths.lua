-- What a reference holds. For each type of value, a strength has the type as which the walk takes it, or 0 for none.

local K = require('ljprof.heap.layout').types

local function only(...)
    local kinds = { [0] = 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 }
    for _, kind in ipairs({ ... }) do
        kinds[kind] = kind
    end
    return kinds
end

local strengths = {
    STRONG = only(K.STRING, K.THREAD, K.PROTOTYPE, K.FUNCTION, K.CDATA, K.TABLE, K.USERDATA),
    -- Even a weak table keeps its strings.
    WEAK = only(K.STRING),
    -- A key of the table of finalizers gets its id and is not followed, so the reader can tell whose finalizer it is.
    FINALIZED = only(),
}
strengths.FINALIZED[K.CDATA] = K.NUMBER

return strengths
