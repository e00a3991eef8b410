export { LjprofError, VM_STATES } from '@ljprof/parser';
export {
  buildCallTree,
  type CallTree,
  type FunctionTotal,
  functionTotals,
  subtreeEnds,
  totalsOf,
  topFunctions,
} from './call-tree';
export type * from './dump-info';
export { compareText, type Functions, groupFunctions } from './functions';
export type * from './heap-summary';
export * from './metrics';
export type * from './model';
export { RowBuilder } from './row-builder';
export { NO_STACK, StackBuilder } from './stack-builder';
export type { AggregateOptions } from './aggregation';
export { DumpAggregator } from './dump-aggregator';
export { addDumpInfo } from './dump-totals';
