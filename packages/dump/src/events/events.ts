import type { VmState } from '@ljprof/base';
import type { DumpKind } from '../decode/sinks';

// Addresses are hexadecimal strings with all 64 bits. `name` is missing where the dump has none.

/** A Lua function with its first line or, as a memprof site, with the line that was running. */
export interface LuaLocation {
  /** Tells it from the other locations. */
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
  /** Tells it from the other locations. */
  readonly kind: 'native';
  /** In the recorded process. */
  readonly address: string;
  /** The nearest symbol, as recorded: a C++ name is mangled. */
  readonly name?: string;
}

/** A function that is built into the VM. */
export interface BuiltinLocation {
  /** Tells it from the other locations. */
  readonly kind: 'builtin';
  /** The VM's number for it. */
  readonly id: number;
  /** `string.gsub`. */
  readonly name: string;
}

/** Code that the JIT compiled. */
export interface TraceLocation {
  /** Tells it from the other locations. */
  readonly kind: 'trace';
  /** As `jit.dump` shows it. Numbers are reused after a flush. */
  readonly number: number;
  /** Where the trace starts: `shop/cache.lua:6`. */
  readonly name?: string;
}

/** The VM's own work: the collector, the compiler, or the profiler. */
export interface InternalLocation {
  /** Tells it from the other locations. */
  readonly kind: 'internal';
}

/** The code that memprof charges an event to. */
export type Site = LuaLocation | NativeLocation | TraceLocation | InternalLocation;

/** A CPU sample. Both stacks are as recorded: innermost frame first, and not joined. */
export interface SampleEvent {
  /** Tells it from the other events. */
  readonly type: 'sample';
  /** Where the event starts, in bytes of the uncompressed dump. */
  readonly offset: number;
  /** What the VM was doing. */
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
  /** Tells it from the other events. */
  readonly type: 'alloc';
  /** Where the event starts, in bytes of the uncompressed dump. */
  readonly offset: number;
  /** The code that allocated it. */
  readonly site: Site;
  /** 0 if the allocation failed. */
  readonly address: string;
  /** In bytes. */
  readonly size: number;
}

/** A block is freed. */
export interface FreeEvent {
  /** Tells it from the other events. */
  readonly type: 'free';
  /** Where the event starts, in bytes of the uncompressed dump. */
  readonly offset: number;
  /** The code that was running, most often the collector. */
  readonly site: Site;
  /** The block's. */
  readonly address: string;
  /** In bytes. */
  readonly size: number;
}

/** A block is resized. */
export interface ReallocEvent {
  /** Tells it from the other events. */
  readonly type: 'realloc';
  /** Where the event starts, in bytes of the uncompressed dump. */
  readonly offset: number;
  /** The code that resized it. */
  readonly site: Site;
  /** Where it was. */
  readonly oldAddress: string;
  /** Its size before, in bytes. */
  readonly oldSize: number;
  /** Where it is now. */
  readonly address: string;
  /** Its size now, in bytes. */
  readonly size: number;
}

/** A definition, in the leading table or in the stream. Given only on request. */
export interface SymbolEvent {
  /** Tells it from the other events. */
  readonly type: 'symbol';
  /** Where the event starts, in bytes of the uncompressed dump. */
  readonly offset: number;
  /** What it defines. */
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
  /** The profiler that wrote it. */
  readonly kind: DumpKind;
  /** The version of the symbol table's format. */
  readonly symtabVersion: number;
  /** The version of the events' format. */
  readonly streamVersion: number;
}
