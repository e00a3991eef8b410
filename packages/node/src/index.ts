export * from './input';
export * from './many';
export * from './naming';
export * from './output';
export { readEventBatches } from './reading/read-events';
export { readProfile } from './reading/read-profile';
export * from './record';
export * from './watch';
