// The public library.

export {
  type ErrorCode,
  type ErrorDetails,
  LjprofError,
  type Unit,
  type VmState,
  type Warning,
} from '@ljprof/base';
export {
  type AllocEvent,
  type BuiltinLocation,
  Decoder,
  type DecoderOptions,
  type DumpEvent,
  type DumpFormat,
  type DumpKind,
  type FreeEvent,
  type InternalLocation,
  type LuaLocation,
  type NativeLocation,
  type ReallocEvent,
  type SampleEvent,
  type Site,
  type SymbolEvent,
  type TraceLocation,
} from '@ljprof/dump';
export {
  type Burst,
  type Change,
  type DiffOptions,
  diffProfiles,
  type DumpInfo,
  type FilterOptions,
  filterProfile,
  findBursts,
  findHolders,
  findLeaks,
  type Frame,
  type FrameKind,
  type FunctionTotal,
  type HeapSummary,
  type Holder,
  type Leak,
  type LeakOptions,
  type Leaks,
  type MemprofInfo,
  type Metric,
  metricInfo,
  type MetricInfo,
  metricsOf,
  type Profile,
  type ProfileDiff,
  type Rate,
  type Suspect,
  type SysprofInfo,
  topFunctions,
} from '@ljprof/profile';
export type {
  AppliedFilter,
  Axis,
  Callers,
  CommonDumpInfo,
  Engine,
  FiberTurn,
  FlushCause,
  JitFacts,
  LineBlocker,
  LuaLine,
  Sighting,
  StackFrame,
  Stall,
  TraceSource,
  FrameView,
  Growth,
  HeapTimeline,
  InputInfo,
  LeakFindings,
  LeakShape,
  LeakVerdict,
  Order,
  Pauses,
  ProcessMemory,
  ProfileKind,
  RecordingVerdict,
  RowTable,
  Side,
  SiteDoubt,
  SiteHistory,
  SiteNote,
  SizeClass,
  StackTable,
  Stretch,
  SuspectSite,
  SnapshotInfo,
  ThreadCensus,
  TypeCensus,
  UndecidedSite,
  ThreadTime,
  Trend,
  WatchedProcess,
} from '@ljprof/profile';
export type { WriterOptions } from '@ljprof/formats';
export type { ReadSettings } from '@ljprof/read';
export type { InputOptions, Progress } from './input/input';
export type { OutputStream } from './output/to-stream';
export type { Source } from './input/source';
export { type ReadManyOptions, readProfiles } from './many/read-profiles';
export type { Format } from './output/output-formats';
export { formatProfile, type WriteOptions, writeProfile } from './output/write-profile';
export { type EventOptions, readEvents } from './reading/read-events';
export { type ReadOptions, readProfile } from './reading/read-profile';
export { type Binary, type BinaryFrame, openBinary } from './naming/binaries/open-binary';
export type { NamingOptions } from './naming/options';
export {
  type PushCredentials,
  type PushOptions,
  pushProfile,
  type PushResult,
} from '@ljprof/remote';
export type { ProcessTarget, RecordMode, RecordOptions, RecordProgress } from './record/options';
export { recordProfile } from './record/record-profile';
export type { ProfileWindow, WatchOptions } from './watch/options';
export { watchProfiles } from './watch/watch-profiles';
