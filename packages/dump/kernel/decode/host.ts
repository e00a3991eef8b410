// What src/decode/window/kernel.ts provides.

/** A number that is the same for Lua frames that mean the same, and below 2^28. */
export declare function identifyLua(low: i32, high: i32, line: i32): u32;

/** The slot of the C symbol that an address belongs to, or -1. It puts its range in the outcome. */
export declare function findSymbol(low: i32, high: i32): i32;
