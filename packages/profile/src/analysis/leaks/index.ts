export { briefRecordings, cannotMeasure, hasLostEvents, isConclusive, sawEnough } from './doubts';
export { durationText, longerText } from './evidence';
export { hasSymbolFlood } from './flood';
export { isInAgent, isInProgram } from './in-program';
export { checkHasLeaks, findLeaks, type Leak, type LeakOptions, type Leaks } from './leaks';
export { findingsWithProcess } from './process';
export {
  findSuspects,
  type PlacedSuspect,
  placedSuspects,
  shownFindings,
  type Suspect,
} from './suspects';
