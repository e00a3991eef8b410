-- A step of the collector stands for 1 KiB. The rest of a larger allocation becomes a debt, and each later allocation,
-- however small, pays for a step of it. Smaller ones leave less than a step's debt between steps, and two within one.

return {
    STEP_BYTES = 1024,
    -- The markers of a step that pays a debt, and of a sample that caught its line allocating.
    MARKER = '[gc debt]',
    SIGHTING = '[allocation]',
}
