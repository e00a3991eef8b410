// What src/heap/kernel.ts provides.

/** The index of an event's site. */
export declare function resolveSite(source: u32, low: i32, high: i32, line: i32): u32;

/** Takes a snapshot of the heap, and returns the time of the next one. */
export declare function recordPoint(time: f64, liveBytes: f64): f64;

/** Throws. */
export declare function outOfMemory(): void;
