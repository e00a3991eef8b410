import type { VmState } from '@ljprof/base';
import type { DumpKind } from '../decode/sinks';

// Addresses are hexadecimal strings with all 64 bits. `name` is missing where the dump has none.

/** A Lua function with its first line or, as a memprof site, with the line that was running. */
export interface LuaLocation {
  readonly kind: 'lua';
  /** The address of the function's prototype. */
  readonly address: string;
  readonly line: number;
  /** `shop/pricing.lua:6`. */
  readonly name?: string;
}

export interface NativeLocation {
  readonly kind: 'native';
  readonly address: string;
  /** The nearest symbol, as recorded: a C++ name is mangled. */
  readonly name?: string;
}

export interface BuiltinLocation {
  readonly kind: 'builtin';
  readonly id: number;
  readonly name: string;
}

export interface TraceLocation {
  readonly kind: 'trace';
  readonly number: number;
  /** Where the trace starts: `shop/cache.lua:6`. */
  readonly name?: string;
}

/** The VM's own work: the collector, the compiler, or the profiler. */
export interface InternalLocation {
  readonly kind: 'internal';
}

export type Site = LuaLocation | NativeLocation | TraceLocation | InternalLocation;

/** A CPU sample. Both stacks are as recorded: innermost frame first, and not joined. */
export interface SampleEvent {
  readonly type: 'sample';
  /** Where the event starts, in bytes of the uncompressed dump. */
  readonly offset: number;
  readonly vmstate: VmState;
  /** In a trace, only the function that the trace starts in. */
  readonly lua: readonly (LuaLocation | NativeLocation | BuiltinLocation)[];
  readonly host: readonly NativeLocation[];
  readonly trace?: TraceLocation;
}

export interface AllocEvent {
  readonly type: 'alloc';
  readonly offset: number;
  readonly site: Site;
  readonly address: string;
  readonly size: number;
}

export interface FreeEvent {
  readonly type: 'free';
  readonly offset: number;
  readonly site: Site;
  readonly address: string;
  readonly size: number;
}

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
  readonly line?: number;
  readonly number?: number;
}

export type DumpEvent = SampleEvent | AllocEvent | FreeEvent | ReallocEvent | SymbolEvent;

/** What a dump's prologues say. */
export interface DumpFormat {
  readonly kind: DumpKind;
  readonly symtabVersion: number;
  readonly streamVersion: number;
}
