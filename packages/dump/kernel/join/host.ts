// What src/aggregate/cpu/stack-joiner.ts provides. A frame is an index into the profile's frames.

export { outOfMemory } from '../shared/host';

/** Returns a `Role`. */
export declare function roleOfSymbol(slot: i32): i32;
/** Returns bits of `BuiltinTrait`. */
export declare function traitsOfBuiltin(id: i32): i32;
/** The slot of the C function at an address, doubled, plus one if that symbol starts there. */
export declare function findFunction(low: i32, high: i32): i32;

export declare function frameOfSymbol(slot: i32): i32;
/** For a host frame that needs more than its slot. `depth` is how many frames are inside it. */
export declare function frameOfHostAddress(low: i32, high: i32, depth: i32): i32;
export declare function frameOfFunction(slot: i32, low: i32, high: i32): i32;
export declare function frameOfBuiltin(id: i32): i32;
/** The leaf of a sample in a VM state, or -1. For a trace it is the root. */
export declare function frameOfState(state: i32): i32;
