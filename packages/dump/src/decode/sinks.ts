import type { Symtab } from '../symtab/symtab';
import type { HeapEvents } from './memprof/heap-events';
import type { Sample } from './sysprof/sample';
import type { MemoOptions, SampleMemo } from './sysprof/sample-memo';

export type DumpKind = 'sysprof' | 'memprof';

/** One symbol table and its stream of events. A file holds several if they were joined by `cat`. */
export interface Recording {
  readonly kind: DumpKind;
  readonly symtabVersion: number;
  readonly streamVersion: number;
  readonly symtab: Symtab;
  /** Where it starts in the input. */
  readonly offset: number;
  /** For a sysprof sink that only counts. */
  newMemo(options: MemoOptions): SampleMemo;
}

export interface RecordingEnd {
  /** False if the recording is cut short or damaged. */
  readonly complete: boolean;
  /** Whether its last events are there, whatever was lost before them. */
  readonly hasEndMark: boolean;
  readonly bytes: number;
  readonly nullHostFrames: number;
  /** C symbols in the stream whose address was already defined. */
  readonly repeatedSymbols: number;
}

/** Told when a slot of the symtab changes its meaning, so that it can forget the old one. */
export interface SymbolListener {
  luaChanged?(slot: number): void;
  nativeChanged?(slot: number): void;
  traceChanged?(): void;
}

interface RecordingSink extends SymbolListener {
  /** Damaged bytes were skipped, and any number of events with them. More events follow. */
  gap?(): void;
  end?(end: RecordingEnd): void;
}

/** Takes samples. It must resolve each at once: the decoder reuses `sample` and changes the symtab. */
export interface SysprofSink extends RecordingSink {
  /** A sink that only counts takes its samples in batches, through a memo. */
  readonly memo?: SampleMemo;
  sample?(sample: Sample): void;
}

/** Takes allocation events in batches, each of which has one state of the symtab. */
export interface MemprofSink extends RecordingSink {
  events(events: HeapEvents): void;
}

/** A symbol as the dump defines it. `name` is valid only during the call that it is passed to. */
export type SymbolDefinition = { readonly offset: number; readonly address: string } & (
  | { readonly kind: 'lua'; readonly name: Uint8Array; readonly line: number }
  | { readonly kind: 'native'; readonly name: Uint8Array }
  | { readonly kind: 'trace'; readonly number: number; readonly line: number }
);

/** Input that was lost, in a dump that still gave a result. */
export interface Loss {
  readonly code: 'cut' | 'damaged';
  readonly message: string;
  readonly offset: number;
}

/** What a `DumpDecoder` feeds. */
export interface DumpConsumer {
  sysprof(recording: Recording): SysprofSink;
  memprof(recording: Recording): MemprofSink;
  loss(loss: Loss): void;
  /** Wants each event as soon as it is whole, though damage in the bytes to come might discredit it. */
  readonly isEager?: boolean;
  /** Told of the chunk name of each Lua function that is defined. */
  chunkDefined?: (name: Uint8Array) => void;
  symbol?: (definition: SymbolDefinition) => void;
}
