export { type InputOptions, type Progress, withInput } from './input';
export { nameOf, type Source } from './source';
export { systemCode } from './system-error';
