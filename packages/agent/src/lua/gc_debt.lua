-- A step of the collector stands for 1 KiB. The rest of a larger allocation becomes a debt, and each later allocation,
-- however small, pays for a step of it.

return {
    -- Small allocations alone leave less debt than this.
    LARGE_BYTES = 1280,
    MARKER = '[gc debt]',
}
