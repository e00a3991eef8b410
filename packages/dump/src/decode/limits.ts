// Each is far above real use. docs/formats.md lists them.

/** A chunk loaded from a string has its whole text as its name. */
export const MAX_STRING_BYTES = 64 * 2 ** 20;

/** The names of all the symbols in force. Tarantool's take 2 MB. */
export const MAX_NAME_BYTES = 2 ** 30;

/** The frames of one Lua or host stack. A real Lua stack has at most 65,500 slots. */
export const MAX_STACK_DEPTH = 131_072;

/** The bytes of a ULEB128 number: enough for 64 bits. */
export const MAX_NUMBER_BYTES = 10;
