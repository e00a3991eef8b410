// The public library. Whatever is exported here is kept working in every later release.

export { Decoder, LjprofError } from '@ljprof/parser';
export type {
  AllocEvent,
  BuiltinLocation,
  DecoderOptions,
  DumpEvent,
  DumpFormat,
  ErrorCode,
  FreeEvent,
  InternalLocation,
  LuaLocation,
  NativeLocation,
  ReallocEvent,
  SampleEvent,
  Site,
  SymbolEvent,
  TraceLocation,
  VmState,
  Warning,
} from '@ljprof/parser';
export { topFunctions } from '@ljprof/profile';
export type {
  DumpInfo,
  Frame,
  FunctionTotal,
  FrameKind,
  HeapSummary,
  MemprofInfo,
  Metric,
  Profile,
  SysprofInfo,
} from '@ljprof/profile';
export {
  type Change,
  type DiffOptions,
  diffProfiles,
  type ProfileDiff,
} from '@ljprof/profile/diff';
export { type FilterOptions, filterProfile } from '@ljprof/profile/filter';
export { findLeaks, type Leak, type LeakOptions, type Leaks } from '@ljprof/profile/leaks';
export type { Progress } from './input/input';
export type { Source } from './input/source';
export { type ReadManyOptions, readProfiles } from './many';
export * from './naming/api';
export type { Format } from './output-formats';
export * from './push';
export { type EventOptions, readEvents } from './read-events';
export { type ReadOptions, readProfile } from './read-profile';
export { formatProfile, type WriteOptions, writeProfile } from './write-profile';
