export {
  addSelf,
  addTotal,
  type Amounts,
  type FunctionAmounts,
  noAmounts,
  noAmountsFor,
} from './amounts';
export { type Box, BoxTree, pathTo } from './boxes';
export { changeText, type AmountField, compared, growthOf, isNoise } from './change';
export {
  amountsOfFunction,
  functionAmountsAt,
  functionColumns,
  indexOfFunction,
  NO_FUNCTION,
} from './function-amounts';
export { buildGraph, type Graph, graphOfPart, intervalOf, widthOf } from './graph';
export {
  type Highlight,
  type HighlightList,
  highlightsOf,
  holderHighlights,
  leakHighlightsOf,
} from './highlights';
export { placeBoxes, type PlacedBox, rankWithin, type Span, spanToSpread } from './placing';
