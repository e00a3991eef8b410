export { blockersByLine, explanationOf, wordingOf } from './blocker-wording';
export { labelOf, labelOfRun, rowHeightOf } from './box-label';
export {
  ESTIMATE_SIGN,
  factsOf,
  isMark,
  kindOf,
  measureOf,
  placeOf,
  runOf,
  shareOf,
  summaryOf,
  swatchOf,
  tooltipOf,
} from './describe';
export { fitName, fitText, type Measure } from './labels';
export { legendOf } from './legend';
export { inkOn, SURFACES, type Swatch, SWATCHES, type Theme } from './palette';
export { amountText, valueText } from './values';
