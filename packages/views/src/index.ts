export { type Box, BoxTree, pathTo, placeBoxes, type PlacedBox } from './graph/boxes';
export { changeText, type Column, growthOf, isNoise } from './graph/change';
export {
  amountsOfFunction,
  type FunctionAmounts,
  functionAmounts,
  noAmountsFor,
} from './graph/function-amounts';
export { addTotal, type Amounts, buildGraph, type Graph, noAmounts, widthOf } from './graph/graph';
export {
  CPU_RANKING,
  type HighlightList,
  highlightsOf,
  leakHighlightsOf,
} from './graph/highlights';
export { labelOf, rowHeightOf } from './labels/box-label';
export {
  factsOf,
  kindOf,
  placeOf,
  runOf,
  shareOf,
  summaryOf,
  swatchOf,
  tooltipOf,
} from './labels/describe';
export { fitName, fitText, type Measure } from './labels/labels';
export { legendOf } from './labels/legend';
export { inkOn, SURFACES, SWATCHES, type Theme } from './labels/palette';
export * from './notices';
export * from './page';
export type { WriterOptions } from './options';
export * from './leaks';
