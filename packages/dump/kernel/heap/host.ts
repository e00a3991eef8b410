// What src/aggregate/heap/kernel.ts provides.

export { outOfMemory } from '../shared/host';

/** The index of an event's site. */
export declare function resolveSite(source: u32, low: i32, high: i32, line: i32): u32;
/** Whether a site is a line of the program's own Lua. */
export declare function isInProgram(site: u32): bool;
/** A site has allocated its largest block so far, of those within a power of two. */
export declare function sizeRose(site: u32, size: f64, time: f64): void;
/** Tells of a live block that has grown. `note` is the address of its `Note`. */
export declare function grownBlock(note: usize, birth: f64): void;
/** Tells of a live block that a census has counted. */
export declare function countedBlock(site: u32, size: f64, birth: f64): void;
