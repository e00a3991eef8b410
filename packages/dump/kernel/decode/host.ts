// What src/decode/window/kernel.ts provides.

/** The profile's frame for a place in Lua code, or for a trace. It is below 2^28. */
export declare function identifyLua(low: i32, high: i32, line: i32): u32;
export declare function identifyTrace(number: i32): u32;

/** The slot of the C symbol that an address belongs to, or less than 0. It puts its range in the outcome. */
export declare function findSymbol(low: i32, high: i32): i32;
