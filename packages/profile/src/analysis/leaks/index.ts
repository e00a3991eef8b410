export { findLeaks, type Leak, type LeakOptions, type Leaks } from './leaks';
export { hasSymbolFlood } from './flood';
