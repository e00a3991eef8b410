export { longerText } from './evidence';
export { hasSymbolFlood } from './flood';
export { findLeaks, isConclusive, type Leak, type LeakOptions, type Leaks } from './leaks';
export { findSuspects, type PlacedSuspect, placedSuspects, type Suspect } from './suspects';
