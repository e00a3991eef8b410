import type { VmState } from '@ljprof/base';
import type { DumpKind } from '../decode/sinks';

// Addresses are hexadecimal strings with all 64 bits, and sizes are bytes. An event's `offset` is where
// it starts in the uncompressed dump. `name` is missing where the dump has none.

/** A Lua function with its first line or, as a memprof site, with the line that was running. */
export interface LuaLocation {
  readonly kind: 'lua';
  /** The address of the function's prototype. */
  readonly address: string;
  /** 0 for the start of a main chunk. */
  readonly line: number;
  /** `shop/pricing.lua:6`. */
  readonly name?: string;
}

/** An address in C code. */
export interface NativeLocation {
  readonly kind: 'native';
  readonly address: string;
  /** The nearest symbol, as recorded: a C++ name is mangled. */
  readonly name?: string;
}

/** A function that is built into the VM. */
export interface BuiltinLocation {
  readonly kind: 'builtin';
  readonly id: number;
  /** `string.gsub`. */
  readonly name: string;
}

/** Code that the JIT compiled. */
export interface TraceLocation {
  readonly kind: 'trace';
  /** As `jit.dump` shows it. Numbers are reused after a flush. */
  readonly number: number;
  /** Where the trace starts: `shop/cache.lua:6`. */
  readonly name?: string;
}

/** The VM's own work: the collector, the compiler, or the profiler. */
export interface InternalLocation {
  readonly kind: 'internal';
}

/** The code that memprof charges an event to. */
export type Site = LuaLocation | NativeLocation | TraceLocation | InternalLocation;

/** A CPU sample. Both stacks are as recorded: innermost frame first, and not joined. */
export interface SampleEvent {
  readonly type: 'sample';
  readonly offset: number;
  readonly vmstate: VmState;
  /** In a trace, only the function that the trace starts in. */
  readonly lua: readonly (LuaLocation | NativeLocation | BuiltinLocation)[];
  /** The native stack; empty in a trace, and in mode `L`. */
  readonly host: readonly NativeLocation[];
  /** The trace that was running, in state `TRACE`. */
  readonly trace?: TraceLocation;
}

/** A new block. */
export interface AllocEvent {
  readonly type: 'alloc';
  readonly offset: number;
  readonly site: Site;
  /** 0 if the allocation failed. */
  readonly address: string;
  readonly size: number;
}

/** A block is freed. */
export interface FreeEvent {
  readonly type: 'free';
  readonly offset: number;
  /** The code that was running, most often the collector. */
  readonly site: Site;
  readonly address: string;
  readonly size: number;
}

/** A block is resized. */
export interface ReallocEvent {
  readonly type: 'realloc';
  readonly offset: number;
  readonly site: Site;
  readonly oldAddress: string;
  readonly oldSize: number;
  readonly address: string;
  readonly size: number;
}

/** A definition, in the leading table or in the stream. Given only on request. */
export interface SymbolEvent {
  readonly type: 'symbol';
  readonly offset: number;
  readonly kind: 'lua' | 'native' | 'trace';
  /** For a trace, the prototype that it starts in. */
  readonly address: string;
  /** A chunk name or a C symbol, as recorded, with `\xNN` for any byte that is not printable. */
  readonly name?: string;
  /** Where a Lua function or a trace starts. */
  readonly line?: number;
  /** A trace's number. */
  readonly number?: number;
}

/** One record of a dump. */
export type DumpEvent = SampleEvent | AllocEvent | FreeEvent | ReallocEvent | SymbolEvent;

/** What a dump's prologues say. */
export interface DumpFormat {
  readonly kind: DumpKind;
  readonly symtabVersion: number;
  readonly streamVersion: number;
}
