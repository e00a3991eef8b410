export { type InputOptions, openInput, type Progress } from './input';
export { nameOf, type Source } from './source';
export { systemCode, writeError } from './system-error';
