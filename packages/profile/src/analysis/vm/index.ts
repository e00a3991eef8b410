export * from './collector';
export * from './flushes';
export * from './interpreted';
export * from './state-split';
