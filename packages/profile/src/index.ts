export { buildDiffTree, type DiffSide } from './analysis/diff/diff-tree';
export {
  type Change,
  changesAbove,
  type DiffOptions,
  diffProfiles,
  type ProfileDiff,
} from './analysis/diff/diff';
export { lumpSizes } from './analysis/diff/lumps';
export { amountEvidence, evidenceNeeded, type Pair, shareEvidence } from './analysis/diff/noise';
export * from './analysis/leaks';
export {
  buildCallTree,
  type CallTree,
  type FunctionTotal,
  subtreeEnds,
  topFunctions,
  totalsOf,
} from './analysis/tree/call-tree';
export type { CommonDumpInfo, DumpInfo, MemprofInfo, SysprofInfo } from './model/dump-info';
export { addDumpInfo, addStates } from './model/dump-totals';
export { FrameTable } from './model/frame-table';
export { compareText, groupFunctions } from './model/functions';
export type {
  HeapSummary,
  HeapTimeline,
  LeakVerdict,
  SiteHistory,
  SizeClass,
  Trend,
} from './model/heap-summary';
export { chooseMetric, METRIC_NAMES, METRICS, metricsOf, totalOf, valuesOf } from './model/metrics';
export type { Frame, FrameKind, Metric, Profile, ProfileKind, StackTable } from './model/profile';
export { reachedFrames } from './model/reached-frames';
export { RowBuilder } from './model/row-builder';
export { NO_STACK, StackBuilder } from './model/stack-builder';
export type { FilterOptions, FrameView } from './transform/filter/filter-options';
export { filterProfile } from './transform/filter/filter';
export { ProfileMerger } from './transform/merge';
export { LEFT_OUT, shortenStacks } from './transform/shorten';
