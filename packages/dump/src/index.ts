export type { AggregateOptions, Shortcuts } from './aggregate/aggregation';
export { isEntry, Role, roleOfName } from './aggregate/cpu/host-roles';
export { DumpAggregator } from './aggregate/dump-aggregator';
export {
  INTERNAL_FRAME,
  type Naming,
  STANDARD_NAMING,
  UNKNOWN_FRAME,
} from './aggregate/frames/naming';
export * from './aggregate/heap';
export { DumpDecoder } from './decode/dump-decoder';
export { MAX_STACK_DEPTH } from './decode/limits';
export { HeapEvents, HeapEventType } from './decode/memprof/heap-events';
export type { DumpConsumer, DumpKind, MemprofSink, Recording } from './decode/sinks';
export { Decoder, type DecoderOptions, PatientDecoder } from './events/event-decoder';
export type {
  AllocEvent,
  BuiltinLocation,
  DumpEvent,
  DumpFormat,
  FreeEvent,
  InternalLocation,
  LuaLocation,
  NativeLocation,
  ReallocEvent,
  SampleEvent,
  Site,
  SymbolEvent,
  TraceLocation,
} from './events/events';
export { chunkNameEdits } from './rewrite/chunk-name-edits';
export { type Edit, edited, editedSize } from './rewrite/edits';
export { BUILTINS, LUA_BUILTINS, NO_LINE } from './symtab/builtins';
export { blankChunkName, type Chunk, describeChunk } from './symtab/chunk-name';
export { type NativeSymbol, NativeSymbols } from './symtab/native-symbols';
