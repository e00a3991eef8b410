export {
  compareProfiles,
  type Comparison,
  type DiffOptions,
  type Side,
} from './analysis/diff/comparison';
export { commonMetric, type DiffSide } from './analysis/diff/diff-tree';
export {
  type Change,
  changesAbove,
  diffProfiles,
  listChanges,
  type ProfileDiff,
} from './analysis/diff/diff';
export { differingPrefixes } from './analysis/diff/align/prefixes';
export type { Rate } from './analysis/diff/rates';
export type { Pair } from './analysis/diff/noise';
export * from './analysis/leaks';
export {
  buildCallTree,
  type FunctionTotal,
  functionTotals,
  placeStacks,
  topFunctions,
  type CallTree,
  subtreeEnds,
  totalsOf,
} from './analysis/tree/call-tree';
export { lineTotals } from './analysis/tree/line-totals';
export { siteTotals } from './analysis/tree/site-totals';
export type * from './model/dump-info';
export { addDumpInfo, addStates } from './model/dump-totals';
export { FrameTable } from './model/frame-table';
export { adoptFunctions, compareFunctions, compareText, groupFunctions } from './model/functions';
export type * from './model/heap-summary';
export {
  chooseMetric,
  chosenInfo,
  kindName,
  metricInfo,
  metricsOf,
  OWN_METRICS,
  totalOf,
  valuesOf,
} from './model/metrics';
export type * from './model/profile';
export type * from './model/provenance';
export type * from './model/snapshot-info';
export { findHolders, type Holder, placedHolders, sharedText } from './analysis/holders/holders';
export { reachedFrames } from './model/reached-frames';
export { RowBuilder } from './model/row-builder';
export { NO_STACK, StackBuilder } from './model/stack-builder';
export type { FilterOptions, FrameView } from './transform/filter/filter-options';
export { filterProfile } from './transform/filter/filter';
export { type PartialSum, settleTexts } from './transform/merge/frame-texts';
export { commonInterval, weighSamples } from './transform/merge/weigh-samples';
export { ProfileMerger } from './transform/merge/merge';
export { LEFT_OUT, shortenStacks } from './transform/shorten';
export { samplesWithCallers } from './analysis/callers';
export {
  hasTraces,
  ownerOf,
  sumByFunction,
  sumByOwner,
  type Sums,
  type TreeShape,
} from './analysis/tree/function-sums';
export {
  AMOUNT_COLUMNS,
  groupingLabels,
  isFreeLabelName,
  labelNames,
  labelsOf,
  mapValues,
  missingLabel,
  type RowLabels,
  ticksALook,
} from './model/columns';
export { inputsOf, isComplete } from './model/inputs';
export * from './model/known-frames';
export { groupBy } from './model/lists';
export * from './model/leak-findings';
export { amountsOf, isOrdered, positionAt } from './model/order';
export { joinOrders } from './model/join-orders';
export { locationsOf, pathTo } from './model/locations';
export { OrderRecorder } from './model/order-recorder';
export {
  boundsOf,
  formatRange,
  parseRange,
  periodOfRange,
  type Range,
  rulerOf,
} from './transform/range/range-text';
export { formatLocalTime } from './transform/range/times-of-day';
export { entryAt, selectRange, whyNoOrder } from './transform/range/select-range';
export { restack } from './transform/restack/restack';
export type { Share } from './transform/restack/restacker';
export { groupsAbove, hasLuaFile, luaFrameName } from './model/frame-names';
export { renameFiles, unifyFiles } from './transform/rename-files';
export { estimateCallers } from './transform/callers/estimate-callers';
export * from './analysis/groups';
export * from './analysis/time';
export * from './analysis/vm';
export * from './model/jit-facts';
