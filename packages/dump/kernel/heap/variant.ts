/**
 * Whether this build does the work that only `report`, `leaks` and the page need. The kernel is
 * built both ways, so that neither asks at each event.
 */
export const ANALYSES: bool = HEAP_ANALYSIS === 1;
