export { resample } from './resample';
export { HOW_TO_RECORD_LEAKS, TOO_SHORT } from './wording';
