/** Throws. */
export declare function outOfMemory(): void;
